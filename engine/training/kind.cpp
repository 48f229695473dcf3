#include "engine/training/kind.h"

#include "engine/output/disk_forecast.h"
#include "engine/output/export.h"
#include "engine/output/provenance.h"
#include "engine/pictures/figure_sets.h"
#include "engine/run/rank_commands.h"
#include "engine/run/run_loop.h"
#include "engine/training/dataset_record.h"
#include "engine/training/training_simulation.h"
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/dataset_files.h"
#include "splatting/cameras/lens_model.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using splatting::DatasetFiles, splatting::TrainingPlan;

const FileType dataset_type{.format = "a data set's folder",
                            .description = "a data set's folder (photos, with COLMAP's model or a transforms.json)",
                            .advice = "is a data set; train splats from it, or view it",
                            .commands = {Command::info, Command::run, Command::view},
                            .folder_action = "Train splats from these photos"};

std::vector<Option> training_options() {
    using enum Option::Type;
    return {{"--splats", "N", "How many there are in the end (default a million, or fewer for few photos)", integer, 1,
             TrainingOptions::max_splats},
            {"--photo-scale", "S", "Multiply the photos' resolution (default: 1, or to 1600 pixels a side)", real},
            {"--hold-out", "N", "Keep every Nth photo back, and report PSNR and SSIM on those", integer, 2},
            {"--batch", "B", "Photos in a step (default: one for each rank)", integer, 1, TrainingOptions::max_batch},
            {.name = "--exposure",
             .placeholder = "on|off",
             .help = "Learn each photo's exposure (default on)",
             .choices = {"on", "off"}}};
}

TrainingSettings stored_settings(const StoredRun& run) {
    return run.read_manifest([&](const Json& manifest) {
        const Json& stored = manifest.at("settings");
        TrainingSettings settings{.dataset = run.input_path("dataset"),
                                  .options = {.steps = read_count<int>(stored.at("steps")),
                                              .splats = read_count<int>(stored.at("splats")),
                                              .hold_out = read_count<int>(stored.at("hold_out")),
                                              .batch = read_count<int>(stored.at("batch")),
                                              .exposure = stored.at("exposure"),
                                              .seed = read_count<std::uint64_t>(stored.at("seed"))},
                                  .every = std::max(read_count<int>(stored.at("every")), 1)};
        if (!stored.at("scale").is_null()) settings.photos.scale = stored["scale"].get<float>();
        return settings;
    });
}

TrainingSettings settings_for(const RunRequest& request) {
    TrainingSettings settings = request.earlier ? stored_settings(*request.earlier) : TrainingSettings();
    settings.dataset = request.original ? request.original->input_path("dataset") : request.file;
    if (request.original && !fs::exists(settings.dataset)) {
        throw input_error("{} was trained from {}, which is gone; name the data set in place of the run",
                          request.file.string(), settings.dataset.string());
    }
    settings.take(request.arguments);
    if (const auto scale = request.arguments.find<float>("--scale")) settings.photos.scale = scale;
    if (request.steps) settings.options.steps = request.steps;
    if (request.every) settings.every = request.every;
    settings.options.seed = request.seed.value_or(settings.options.seed);
    return settings;
}

TrainingPlan plan_for(const DatasetFiles& files, const TrainingOptions& options, int ranks = 1) {
    std::vector<Camera> cameras;
    for (const splatting::PhotoFile& photo : files.photos) cameras.push_back(photo.camera);
    return {cameras, options, ranks};
}

DiskForecast forecast_of(const TrainingPlan& plan) {
    constexpr double ply_row = 62 * sizeof(float), with_moments = 3 * kernel::SPLAT_QUADS * sizeof(kernel::vec4);
    return {plan.steps, ply_row * plan.splats + double(sizeof(TrainingSample)) * plan.steps,
            with_moments * plan.splats};
}

const char* lens_name(const Camera& camera) {
    return camera.fisheye ? "fisheye" : splatting::is_pinhole(camera) ? "pinhole" : "distorted";
}

void announce(const DatasetFiles& files, const TrainingPlan& plan, const DeviceInfo& device, int ranks,
              Console& console) {
    for (const std::string& note : files.notes) console.say("warning: {}", note);
    const Camera& first = files.photos.front().camera;
    console.say("{} of {}x{}{}, {}; {} of {}, up to {}, on {}", counted(plan.training.size(), "photo"), first.width,
                first.height, plan.held_out.empty() ? "" : fmt::format(" and {} held out", plan.held_out.size()),
                counted(files.points.size(), "sparse point"), counted(plan.steps, "step"), counted(plan.batch, "photo"),
                counted(plan.splats, "splat"), described(device));
    console.say("Needs {} of the device's memory{} beside the photos, and {} of disk",
                rounded(double(plan.device_bytes(ranks)), "B"),
                ranks > 1 ? fmt::format(" on each of {} ranks,", ranks) : "",
                rounded(forecast_of(plan).output_bytes, "B"));
}

class TrainingKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override { return {&dataset_type}; }
    [[nodiscard]] const RunFormat* run_format() const override { return &training_format; }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        return input.is_folder && splatting::cameras_in(input.path) ? &dataset_type : nullptr;
    }

    [[nodiscard]] RunSubcommand run_subcommand() const override {
        return {"train",
                "Train splats from photographs",
                {{"--steps", "Steps to take (default: 120 epochs, but from 7,000 to 30,000 photos)"},
                 {"--every", "Score the held-out photos every Kth step (default: 20 times in all)"},
                 {"--seed", "Seed of the random numbers (default 0)"},
                 {"--time", ""},
                 {"--set", ""},
                 {"--field-error", ""}}};
    }

    [[nodiscard]] CommandOptions options(Command command) const override {
        CommandOptions options{.subject = "training"};
        if (command == Command::render) {
            options = {.subject = "the plots of a training run; name its splats.ply", .refused = camera_options()};
            options.refused.insert(options.refused.end(), {"--video", "--frames"});
        } else if (command == Command::run) {
            options = {"training", training_options(), {"--time", "--set", "--field-error"}, true};
            options.own[1].name = "--scale";  // which the viewer has for its text
        } else if (command == Command::view) {
            options = {"training", training_options(), {"--set"}};
            options.own.push_back({"--steps", "N",
                                   "To train for (default: 120 epochs, but from 7,000 to 30,000 photos)",
                                   Option::Type::integer});
        }
        return options;
    }

    [[nodiscard]] Json describe_file(const fs::path& folder, const FileType& /*type*/,
                                     const std::vector<std::string>& /*assignments*/) const override {
        const DatasetFiles files = splatting::find_dataset(folder, {});
        const TrainingPlan plan = plan_for(files, {});
        const Camera& first = files.photos.front().camera;
        return {{"kind", "data set"},
                {"format", files.format},
                {"photos", files.photos.size()},
                {"masks", std::ranges::count_if(files.photos, [](const auto& photo) { return !photo.mask.empty(); })},
                {"width", first.width},
                {"height", first.height},
                {"lens", lens_name(first)},
                {"points", files.points.size()},
                {"splats", plan.splats},
                {"steps", plan.steps},
                {"device_bytes", plan.device_bytes()},
                {"notes", files.notes}};
    }

    [[nodiscard]] Json describe_run(const fs::path& folder) const override {
        const StoredRun run(folder, training_format);
        Json summary = run.read_summary().value_or(Json::object());
        Json json = {{"kind", "training run"},
                     {"format_version", run.manifest().at("format_version")},
                     {"complete", !summary.empty()},
                     {"steps_recorded", read_training_history(run).samples.size()}};
        json.update(run.resolved_settings());
        summary.erase("held_out");
        json.update(summary);
        return json;
    }

    void run(const RunRequest& request, Ranks& ranks, Console& console) const override {
        const TrainingSettings settings = settings_for(request);
        const DatasetFiles files = splatting::find_dataset(settings.dataset, settings.photos);
        const TrainingPlan plan = plan_for(files, settings.options, ranks.size());
        const auto device = request.device_for(Job::training);
        plan.require_room(device->info(), ranks.size());
        announce(files, plan, device->info(), ranks.size(), console);
        if (ranks.is_root()) require_disk(request.target, forecast_of(plan), console);

        const auto dataset = std::make_shared<const Dataset>(splatting::load_photos(files));
        require_agreement(ranks, "another data set, or other options", [&] {
            return fmt::format("{} {} {} {} {} {} {} {}", to_text(inputs_of(*dataset)), plan.steps, plan.splats,
                               plan.batch, plan.hold_out, plan.exposure, plan.seed, settings.every.value_or(0));
        });
        TrainingSimulation simulation(settings, dataset, *device, ranks);
        run_simulation(simulation, request.target, console);
    }

    bool check_finished(const fs::path& folder, Console& /*console*/) const override {
        const StoredRun run(folder, training_format);
        std::ignore = read_training_history(run);
        const fs::path splats = folder / trained_splats_file;
        if (!fs::exists(splats)) throw input_error("{} is missing", splats.string());
        if (run.read_summary().value_or(Json::object()).value("splats_checksum", Json()) !=
            Checksum().add_file(splats).text())
            throw input_error("{} is damaged, or has been changed", splats.string());
        return true;
    }

    void export_run(const fs::path& folder, const fs::path& file, Console& console) const override {
        const StoredRun run(folder, training_format);
        const TrainingHistory history = read_training_history(run);
        const bool is_complete = run.read_summary().has_value();
        if (!is_complete)
            console.say("note: {} is unfinished, so the export has only what it has saved", folder.string());
        publish_export(run, is_complete, file,
                       {[&](const hdf5::Object& exported) { write_history(exported, history); },
                        [&](const Descriptor& table) { table.append(to_csv(history)); }});
        report_export(file, counted(history.samples.size(), "step"), console);
    }

    void render(const PictureSettings& settings, const Arguments& /*arguments*/, Console& console) const override {
        note_that_plots_use_the_cpu(settings.device, console);
        const ViewOptions size = checked_for_plots(settings).orbit.view;
        const StoredRun run(settings.subjects.front(), training_format);
        const TrainingHistory history = read_training_history(run);
        if (history.samples.empty()) throw input_error("{} has nothing to draw yet", run.folder().string());
        const auto figure = [&, steps = stored_settings(run).options.steps.value_or(0)] {
            return plots::Figure{.plots = training_plots(history, steps)};
        };
        FigureSets{{{settings.files, size.width, size.height, {{"history", figure}}}}}.write(settings.files, console);
    }
};

}  // namespace

void TrainingSettings::take(const Arguments& arguments) {
    if (const auto splats = arguments.find<int>("--splats")) options.splats = splats;
    if (const auto batch = arguments.find<int>("--batch")) options.batch = batch;
    if (const auto exposure = arguments.find<std::string>("--exposure")) options.exposure = *exposure == "on";
    options.hold_out = arguments.get("--hold-out", options.hold_out);
}

const Kind& training_kind() {
    static const TrainingKind kind;
    return kind;
}

}  // namespace trine::engine

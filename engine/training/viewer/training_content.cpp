// Training in the viewer: live from a data set, or a run's result. A chosen camera's photo is shown beside its
// rendering.
#include "apps/viewer/splat_cloud.h"
#include "engine/splats/viewer/dataset_cameras.h"
#include "engine/training/live/live_training.h"
#include "engine/training/training_files.h"
#include "splatting/cameras/dataset_files.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/cameras/photo_file.h"
#include "trine/splat_files.h"

namespace trine::viewer {
namespace {

using engine::TrainingSnapshot;

/// Draws a photo beside its rendering. Only the render thread uses it.
class PhotoComparison {
public:
    engine::RenderedImage draw(engine::SplatRenderer& renderer, const Camera& whole, const splatting::PhotoFile& file) {
        if (file.image != shown_) photo_ = splatting::load_photo(file).pixels;
        shown_ = file.image;

        Camera each = file.camera;
        const Eigen::Vector2i own(each.width, each.height), room(whole.width / 2, whole.height);
        const float scale = (room.cast<float>().array() / own.cast<float>().array()).minCoeff();
        const Eigen::Vector2i size = (scale * own.cast<float>()).cast<int>().cwiseMin(room);
        if (size.minCoeff() < 1) return renderer.draw(whole, {});
        splatting::resize(each, size.x(), size.y());
        each.near = whole.near;

        Queue& queue = renderer.queue();
        const std::vector<std::uint32_t> rendering = queue.download(renderer.draw(each, {}).pixels);
        pixels_ =
            queue.upload(engine::side_by_side(whole, each, splatting::resampled({own, photo_}, size).rgba, rendering));
        return {whole, pixels_};
    }

private:
    std::filesystem::path shown_;
    std::vector<std::uint32_t> photo_;
    Buffer<std::uint32_t> pixels_;
};

class TrainingContent final : public Content {
public:
    explicit TrainingContent(const OpenContext& context) : cloud_(*context.open_device(Job::training)) {
        renderer = cloud_.renderer();
        std::vector<Camera> cameras = context.type == &engine::run_type ? open_run(context) : open_dataset(context);
        subject_ = splatting::subject_of(as_training(player ? player->playback().snapshot.get() : nullptr).splats);
        Eigen::AlignedBox3f positions;
        for (const Camera& camera : cameras) positions.extend(camera.position);
        cameras_ = {std::move(cameras), positions.sizes().isZero() ? box_around(subject_) : positions};
        cameras_.shows_frusta = player != nullptr;
    }

    void serialise(Settings& settings) override {
        int compared = cameras_.chosen().value_or(-1);  // listed so that a change draws a new picture; never restored
        settings("compared", compared);
        settings("dataset_cameras", cameras_.shows_frusta);
    }

    void frame(Navigator& navigator, const engine::Snapshot* /*snapshot*/, bool first) override {
        if (first) navigator.up = cameras_.up().value_or(-Eigen::Vector3f::UnitY());
        cameras_.leave();
        frame_subject(navigator, subject_);
    }

    void update(Navigator& navigator, const engine::Playback& /*playback*/, const Input& keys) override {
        cameras_.update(navigator, keys);
    }
    void camera_moved(Navigator& /*navigator*/, const Camera& /*shown*/) override { cameras_.leave(); }

    [[nodiscard]] RenderJob render_job(const SnapshotPtr& given, const Navigator& /*navigator*/) override {
        const SnapshotPtr snapshot = given ? given : saved_;
        RenderJob job = cloud_.render_job(
            snapshot, {}, [snapshot] { return dynamic_cast<const TrainingSnapshot&>(*snapshot).splats; });
        if (const splatting::PhotoFile* photo = compared_photo()) {
            job.draw = [own = cloud_.renderer(), comparison = comparison_, file = *photo](const Camera& camera, bool) {
                return comparison->draw(*own, camera, file);
            };
        }
        return job;
    }

    [[nodiscard]] PlotJob plots(const SnapshotPtr& given) override {
        return [snapshot = given ? given : saved_] {
            const auto& now = dynamic_cast<const TrainingSnapshot&>(*snapshot);
            return engine::training_plots(now.history, now.total_steps);
        };
    }

    void panels(Navigator& /*navigator*/, const engine::Playback& playback) override {
        if (ui::section("Training")) progress_panel(as_training(playback.snapshot.get()));
        if (!ui::section("Photos")) return;
        cameras_.panel();
        if (compared_photo() != nullptr) ui::paragraph("The photo is on the left, and the splats are on the right.");
    }

    void overlay(Viewport& viewport, const engine::Snapshot* /*shown*/) override { cameras_.overlay(viewport); }

    void report(Json& json, const Viewport& /*viewport*/, const engine::Snapshot* shown) const override {
        if (shown != nullptr || saved_) json["count"] = as_training(shown).splats.size();
    }

private:
    std::vector<Camera> find_photos(const engine::TrainingSettings& settings) {
        files_ = splatting::find_dataset(settings.dataset, settings.photos);
        notes = files_.notes;
        std::vector<Camera> cameras;
        for (const splatting::PhotoFile& photo : files_.photos) cameras.push_back(photo.camera);
        return cameras;
    }

    std::vector<Camera> open_dataset(const OpenContext& context) {
        const engine::Arguments& arguments = context.request.arguments;
        engine::TrainingSettings settings{.dataset = context.request.files.front(),
                                          .photos = {arguments.find<float>("--photo-scale")},
                                          .options = {.steps = arguments.find<int>("--steps")}};
        settings.take(arguments);
        kind = "training";
        std::vector<Camera> cameras = find_photos(settings);
        context.progress.phase = "Decoding the photos of";
        auto dataset = std::make_shared<const Dataset>(splatting::load_photos(files_));
        player = std::make_unique<engine::Player>(
            engine::train_live(settings, std::move(dataset), *context.open_device(Job::training)), context.changed);
        return cameras;
    }

    std::vector<Camera> open_run(const OpenContext& context) {
        const engine::StoredRun run(context.request.files.front(), engine::training_format);
        for (const engine::Option& option : engine::training_kind().options(engine::Command::view).own)
            context.request.arguments.refuse(option.name, run.folder().string());
        kind = "training run";
        saved_ = engine::saved_training(run);
        try {
            return find_photos({.dataset = run.input_path("dataset")});
        } catch (const InputError& error) {
            notes.push_back(fmt::format("the photos cannot be shown: {}", error.what()));
            return load_cameras(run.checked_copy(engine::cameras_copy)).cameras;
        }
    }

    [[nodiscard]] const TrainingSnapshot& as_training(const engine::Snapshot* snapshot) const {
        return snapshot != nullptr ? dynamic_cast<const TrainingSnapshot&>(*snapshot) : *saved_;
    }

    [[nodiscard]] const splatting::PhotoFile* compared_photo() const {
        const std::optional<int> chosen = cameras_.chosen();
        return chosen && !files_.photos.empty() ? &files_.photos[*chosen] : nullptr;
    }

    void progress_panel(const TrainingSnapshot& now) {
        ui::value("Step", fmt::format("{} of {}", now.step, now.total_steps));
        ui::value("Splats", std::to_string(now.splats.size()));
        if (!now.history.samples.empty())
            ui::value("PSNR", fmt::format("{:.2f} dB", engine::recent_mean(now.history.samples).psnr));
        if (!now.history.evaluations.empty())
            ui::value("Held out", fmt::format("{:.2f} dB", now.history.evaluations.back().psnr));
        if (player && ui::button("Save the splats", -1)) save(now.splats);
        if (player) ui::tip("As a PLY in the working folder");
        if (!saving_result_.empty()) ui::paragraph(saving_result_);
    }

    void save(const Splats& splats) {
        std::filesystem::path file = "splats.ply";
        std::error_code ignored;
        for (int number = 2; std::filesystem::exists(file, ignored); ++number)
            file = fmt::format("splats-{}.ply", number);
        try {
            save_splats(splats, file);
            saving_result_ = fmt::format("Saved {}", std::filesystem::absolute(file).string());
        } catch (const Error& error) {
            saving_result_ = error.what();
        }
    }

    SplatCloud<std::monostate> cloud_;
    std::shared_ptr<PhotoComparison> comparison_ = std::make_shared<PhotoComparison>();
    std::shared_ptr<const TrainingSnapshot> saved_;  // of a run
    splatting::DatasetFiles files_;
    splatting::Subject subject_;
    DatasetCameras cameras_;
    std::string saving_result_;
};

}  // namespace

const ViewerKind& training_viewer() {
    static const ViewerKind kind{.kind = engine::training_kind(),
                                 .open = [](const OpenContext& context) -> std::unique_ptr<Content> {
                                     return std::make_unique<TrainingContent>(context);
                                 }};
    return kind;
}

}  // namespace trine::viewer

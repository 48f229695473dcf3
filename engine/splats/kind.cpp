#include "engine/splats/kind.h"

#include <climits>

#include "engine/output/json.h"
#include "engine/pictures/render_report.h"
#include "engine/splats/aligned_scene.h"
#include "engine/splats/splat_pictures.h"
#include "splatting/arrays.h"
#include "splatting/formats/recognise.h"
#include "trine/splat_files.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

const FileType splats_type{.format = "splats",
                           .description = "splats",
                           .advice = "holds splats; render, view or convert them, or name them in a scene",
                           .commands = {Command::info, Command::render, Command::view, Command::convert},
                           .index_file = "meta.json"};

/// A folder with a splat file for each frame.
const FileType splat_sequence_type{.format = splats_type.format,
                                   .description = splats_type.description,
                                   .advice = splats_type.advice,
                                   .commands = splats_type.commands,
                                   .folder_action = "Play the numbered files"};

/// With the fewest digits that give the same floats.
Json describe_point(const Eigen::Vector3f& point) {
    return Json::parse(fmt::format("[{}, {}, {}]", point.x(), point.y(), point.z()));
}

Json describe_splats(const SplatFile& file) {
    const Eigen::AlignedBox3f box = splatting::bounds_of(file.splats);
    Json json = {
        {"kind", "splats"},
        {"format", file.format},
        {"count", file.splats.size()},
        {"degree", file.splats.degree},
        {"antialiased", file.splats.antialiased},
        {"dropped", file.dropped},
        {"bounds", box.isEmpty() ? Json() : Json::array({describe_point(box.min()), describe_point(box.max())})},
        {"notes", file.notes}};
    const Eigen::Vector3d& origin = file.splats.origin;
    if (!origin.isZero(0)) json["origin"] = {origin.x(), origin.y(), origin.z()};
    return json;
}

Json describe_generator(const GeneratorFile& file) {
    return {{"kind", "splats"},
            {"format", file.format},
            {"count", file.count},
            {"degree", file.degree},
            {"changes_with", file.moves ? "time" : "view"},
            {"frames", file.frames > 0 ? Json(file.frames) : Json()},
            {"background", describe_point(file.background)},
            {"notes", file.notes}};
}

TimeRange parse_times(const std::string& text) {
    const auto both = parse_numbers<double, 2>(text.find(':') == text.npos ? text + ':' + text : text, ':');
    if (both && std::ranges::all_of(*both, [](double x) { return x >= 0 && x <= 1; })) return {(*both)[0], (*both)[1]};
    throw input_error("--time must be a number from 0 to 1, or two as in 0.2:0.8, and is '{}'", text);
}

Gaze parse_gaze(const std::string& text) {
    const bool has_radius = std::ranges::count(text, ',') > 1;
    const auto all = parse_numbers<float, 3>(has_radius ? text : fmt::format("{},{}", text, Gaze().radius), ',');
    const auto is_share = [](float x) { return x >= 0 && x <= 1; };
    if (all && is_share((*all)[0]) && is_share((*all)[1])) return {Eigen::Vector2f(all->data()), (*all)[2]};
    throw input_error("--gaze must be X,Y from 0 to 1, and perhaps a radius in degrees, as in 0.5,0.5,8, and is '{}'",
                      text);
}

Option level_option() {
    return {"--level", "N", "Of a streamed SOG, where 0 is the finest", Option::Type::integer, 0, INT_MAX};
}

CommandOptions splat_render_options() {
    return {
        .subject = "splats",
        .own = {{"--degree", "N", "Leave out higher harmonics", Option::Type::integer, 0, Splats::highest_degree},
                level_option(),
                {.name = "--antialiased",
                 .placeholder = "on|off",
                 .help = "How the splats were trained (default: as each file says)",
                 .choices = {"on", "off"}},
                {"--time", "T[:T]", "Of moving splats, or a range from the first picture to the last (default 0:1)"},
                {"--budget", "B", "Draw fewer splats: a share (25%), a count (80000, 1.5M) or a frame's time (8ms)"},
                {"--gaze", "X,Y[,R]",
                 "Draw fewer splats beyond R degrees (default 5) of this point; 0.5,0.5 is the middle"}},
        .takes_unknown_files = true};
}

SplatPictureOptions picture_options(const PictureSettings& settings, const Arguments& arguments) {
    if (!settings.camera.empty() && !settings.cameras) throw input_error("for splats, --camera names one of --cameras");
    if (settings.camera.empty() && settings.cameras && settings.frames)
        throw input_error("--cameras excludes --frames, unless --camera picks one of them");

    SplatPictureOptions options{.load = {arguments.find<int>("--level")}, .guesses_up = !arguments.has("--up")};
    if (const auto degree = arguments.find<int>("--degree")) options.look.degree = *degree;
    if (const auto text = arguments.find<std::string>("--antialiased")) options.look.antialiased = *text == "on";
    if (const auto text = arguments.find<std::string>("--time")) options.times = parse_times(*text);
    if (const auto text = arguments.find<std::string>("--budget")) options.look.budget = splatting::parse_budget(*text);
    if (const auto text = arguments.find<std::string>("--gaze"))
        splatting::check(options.look.gaze.emplace(parse_gaze(*text)));
    return options;
}

class SplatsKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override {
        return {&splats_type, &splat_sequence_type};
    }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        if (input.toml || !splatting::is_splat_file(input.path)) return nullptr;
        const bool is_sequence =
            input.is_folder && splatting::recognise_generator(input.path) == splatting::GeneratorKind::sequence;
        return is_sequence ? &splat_sequence_type : &splats_type;
    }

    [[nodiscard]] CommandOptions options(Command command) const override {
        switch (command) {
            case Command::render: return splat_render_options();
            case Command::convert: return {.takes_unknown_files = true};
            case Command::view:
                return {.own = {{"--cameras", "PATH", "Of the splats' dataset (default: any that are beside them)",
                                 Option::Type::path},
                                level_option()},
                        .refused = {"--set"},
                        .takes_unknown_files = true};
            default: return {};
        }
    }

    [[nodiscard]] Json describe_file(const fs::path& file, const FileType& /*type*/,
                                     const std::vector<std::string>& /*assignments*/) const override {
        return splatting::holds_generator(file) ? describe_generator(load_generator(file))
                                                : describe_splats(load_splats(file));
    }

    void align(const AlignRequest& request, Console& console) const override { write_aligned_scene(request, console); }

    void render(const PictureSettings& settings, const Arguments& arguments, Console& console) const override {
        SplatPictures pictures(settings, picture_options(settings, arguments));
        const std::size_t count = pictures.cameras().size();
        for (const std::string& note : pictures.notes()) console.say("note: {}", note);
        announce_pictures(counted(pictures.splats(), "splat"), count, pictures.source_of_cameras(), pictures.device(),
                          console);
        const std::size_t blank =
            write_and_report(std::bind_front(&SplatPictures::write, &pictures), count, settings.files, console).blank;

        if (pictures.fraction() < 1) console.say("The last had {:.3g}% of the splats", 100 * pictures.fraction());
        if (blank == 0 || pictures.splats() == 0) return;
        console.say(
            "warning: there is no splat in {}. The cameras may be in another frame than the splats, or --near may be "
            "too large",
            counted(blank, "picture"));
    }
};

}  // namespace

const Kind& splats_kind() {
    static const SplatsKind kind;
    return kind;
}

}  // namespace trine::engine

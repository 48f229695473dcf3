// trine render
#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "compute/device.h"
#include "compute/error.h"
#include "engine/splat_pictures.h"

namespace trine::cli {
namespace {

constexpr double orbit_seconds = 6;  // in a video

struct Request {
    engine::SplatPictureSettings settings;
    std::optional<int> frames;
    std::optional<std::string> size, up, background;
};

/// Exactly `count` numbers, with the separator between them.
template <class T, int count>
std::optional<Eigen::Vector<T, count>> parse_numbers(const std::string& text, char separator) {
    Eigen::Vector<T, count> values;
    const char* next = text.c_str();
    for (int i = 0; i < count; ++i) {
        while (*next == ' ') ++next;
        const auto [end, failure] = std::from_chars(next, text.c_str() + text.size(), values[i]);
        if (failure != std::errc() || *end != (i + 1 < count ? separator : '\0')) return {};
        next = end + 1;
    }
    return values;
}

Eigen::Vector2i parse_size(const std::string& text) {
    const auto size = parse_numbers<int, 2>(text, 'x');
    if (size && size->minCoeff() >= 1 && size->maxCoeff() <= Camera::longest_side) return *size;
    throw input_error("--size must be like 1920x1080, with sides from 1 to {}, and is '{}'", Camera::longest_side,
                      text);
}

Eigen::Vector3f parse_up(const std::string& text) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "xyz"[axis]);
        if (text == name || text == '+' + name) return Eigen::Vector3f::Unit(axis);
        if (text == '-' + name) return -Eigen::Vector3f::Unit(axis);
    }
    if (const auto direction = parse_numbers<float, 3>(text, ',')) return *direction;
    throw input_error("--up must be an axis, such as z or -y, or a direction X,Y,Z, and is '{}'", text);
}

Eigen::Vector3f parse_background(const std::string& text) {
    if (text == "black") return Eigen::Vector3f::Zero();
    if (text == "white") return Eigen::Vector3f::Ones();
    const auto colour = parse_numbers<float, 3>(text, ',');
    if (colour && (colour->array() >= 0 && colour->array() <= 1).all()) return *colour;
    throw input_error("--background must be black, white or R,G,B from 0 to 1, and is '{}'", text);
}

engine::SplatPictureSettings resolve(const Request& request) {
    engine::SplatPictureSettings settings = request.settings;
    const engine::PictureFiles& files = settings.files;
    if (files.folder.empty() && files.video.file.empty()) throw input_error("--out or --video is required");
    if (request.size) {
        const Eigen::Vector2i size = parse_size(*request.size);
        settings.resolution.width = settings.orbit.view.width = size.x();
        settings.resolution.height = settings.orbit.view.height = size.y();
    }
    if (request.up) settings.orbit.view.up = parse_up(*request.up);
    if (request.background) settings.look.background = parse_background(*request.background);
    if (!files.video.file.empty()) {
        engine::check(files.video);
        settings.orbit.frames = int(std::ceil(orbit_seconds * files.video.fps));
    }
    settings.orbit.frames = request.frames.value_or(settings.orbit.frames);
    return settings;
}

/// Opening a GPU a second time is slow, and only the CPU's name depends on the choice.
std::string describe(const DeviceChoice& device) {
    const Backend backend = device.backend.value_or(Backend::cpu);
    if (backend == Backend::cpu) return fmt::format("cpu ({})", open_device(device)->info().name);
    const std::vector<DeviceInfo> all = survey(backend).devices;
    return fmt::format("{} ({})", name_of(backend),
                       std::ranges::find(all, device.index.value_or(0), &DeviceInfo::index)->name);
}

void render(const engine::SplatPictureSettings& settings) {
    engine::SplatPictures pictures(settings);
    const std::size_t count = pictures.cameras().size();
    for (const std::string& note : pictures.notes()) say("note: {}", note);
    say("{}, {} from {}, on {}", counted(pictures.splats(), "splat"), counted(count, "camera"),
        pictures.source_of_cameras(), describe(pictures.device()));

    const engine::SplatPictures::Outcome outcome = [&] {
        ProgressLine line(count, "picture");
        return pictures.write([&](std::size_t done) { line.show(done); });
    }();
    const std::string folder = settings.files.folder, video = settings.files.video.file;
    say("Took {:.3g} s with writing: {}", outcome.seconds, rounded(double(count) / outcome.seconds, "pictures/s"));
    say("Wrote {}{}{}: {}, {}", folder, folder.empty() || video.empty() ? "" : " and ", video,
        counted(count, "picture"), rounded(double(outcome.bytes), "B"));
    if (outcome.blank > 0 && pictures.splats() > 0) {
        say("warning: there is no splat in {}. The cameras may be in another frame than the splats, or --near may be "
            "too large",
            counted(outcome.blank, "picture"));
    }
}

}  // namespace

void add_render(CLI::App& app) {
    const auto request = std::make_shared<Request>();
    engine::SplatPictureSettings& settings = request->settings;
    CLI::App* command = app.add_subcommand("render", "Draw Gaussian splats as pictures, depth or video");
    const auto option = [&](const char* name, const char* placeholder, auto& target, const char* help) {
        return command->add_option(name, target, help)->type_name(placeholder);
    };

    option("FILE", "", settings.scenes, "Splat files, which are drawn together")->required();
    CLI::Option* out = option("--out", "DIR", settings.files.folder, "Write DIR/NAME.png for each camera");
    command->add_flag("--alpha", settings.files.alpha, "Make the PNGs transparent where there are no splats")
        ->needs(out);
    command->add_flag("--depth", settings.files.depth, "Also write DIR/NAME.depth.h5")->needs(out);
    CLI::Option* video =
        option("--video", "FILE", settings.files.video.file, "Write an .mp4, .mov, .mkv or .webm, through ffmpeg");
    option("--fps", "F", settings.files.video.fps, "The video's frames a second (default 30)")->needs(video);

    CLI::Option* cameras = option("--cameras", "PATH", settings.cameras,
                                  "cameras.json, transforms.json or a COLMAP model (default: an orbit)");
    CLI::Option* size = option("--size", "WxH", request->size, "Of every picture (default: the cameras', or 1280x720)");
    option("--scale", "S", settings.resolution.scale, "Multiply the cameras' resolution")
        ->needs(cameras)
        ->excludes(size);
    option("--frames", "N", request->frames, "Of the orbit (default 24, or 6 seconds of video)")
        ->transform(whole_number(1))
        ->excludes(cameras);
    option("--fov", "DEGREES", settings.orbit.view.fov, "The orbit's vertical field of view (default 50)")
        ->excludes(cameras);
    option("--up", "AXIS", request->up, "The orbit's axis: -y (the default), z and so on, or X,Y,Z")->excludes(cameras);
    option("--distance", "D", settings.orbit.distance, "Of the orbit from its centre (default: to fit)")
        ->excludes(cameras);
    option("--near", "D", settings.near, "Leave out nearer splats (default 0.2, or a tenth of the orbit's distance)");

    option("--background", "COLOUR", request->background, "black (the default), white, or R,G,B from 0 to 1");
    option("--degree", "N", settings.look.degree, "Leave out higher harmonics")
        ->transform(whole_number(0, Splats::highest_degree));
    option("--antialiased", "on|off", settings.look.antialiased,
           "How the splats were trained (default: as each file says)")
        ->check(CLI::IsMember({"on", "off"}).description(""));
    add_device_options(*command, settings.device);
    command->callback([request] { render(resolve(*request)); });
}

}  // namespace trine::cli

// trine render
#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "compute/device.h"
#include "foundation/error.h"
#include "engine/plasma/plasma_pictures.h"
#include "engine/robots/robot_pictures.h"
#include "engine/splats/splat_pictures.h"
#include "engine/tokamak/tokamak_pictures.h"

namespace trine::cli {
namespace {

using engine::FileKind;

struct Request {
    engine::PictureSettings settings;
    engine::SplatPictureOptions splats;
    engine::RobotPictureOptions robots;
    std::optional<std::string> size, up, background, time, budget, gaze;
    std::vector<std::string> shown;
};

Eigen::Vector3f parse_up(const std::string& text) {
    for (int axis = 0; axis < 3; ++axis) {
        const std::string name(1, "xyz"[axis]);
        if (text == name || text == '+' + name) return Eigen::Vector3f::Unit(axis);
        if (text == '-' + name) return -Eigen::Vector3f::Unit(axis);
    }
    if (const auto direction = parse_numbers<float, 3>(text, ',')) return Eigen::Vector3f(direction->data());
    throw input_error("--up must be an axis, such as z or -y, or a direction X,Y,Z, and is '{}'", text);
}

Eigen::Vector3f parse_background(const std::string& text) {
    if (text == "black") return Eigen::Vector3f::Zero();
    if (text == "white") return Eigen::Vector3f::Ones();
    const auto colour = parse_numbers<float, 3>(text, ',');
    if (colour && std::ranges::all_of(*colour, [](float x) { return x >= 0 && x <= 1; }))
        return Eigen::Vector3f(colour->data());
    throw input_error("--background must be black, white or R,G,B from 0 to 1, and is '{}'", text);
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

engine::SplatPictureOptions resolve_for_splats(const Request& request) {
    engine::SplatPictureOptions options = request.splats;
    options.camera = request.robots.camera;
    if (!options.camera.empty() && !request.settings.cameras)
        throw input_error("for splats, --camera names one of --cameras");
    if (options.camera.empty() && request.settings.cameras && request.settings.frames)
        throw input_error("--cameras excludes --frames, unless --camera picks one of them");
    if (request.time) options.times = parse_times(*request.time);
    if (request.budget) options.look.budget = splatting::parse_budget(*request.budget);
    if (request.gaze) splatting::check(options.look.gaze.emplace(parse_gaze(*request.gaze)));
    return options;
}

engine::PictureSettings resolve(const Request& request) {
    engine::PictureSettings settings = request.settings;
    const engine::PictureFiles& files = settings.files;
    if (files.folder.empty() && files.video.file.empty()) throw input_error("--out or --video is required");
    if (request.size) {
        const auto [width, height] = parse_size(*request.size);
        settings.resolution.width = settings.orbit.view.width = width;
        settings.resolution.height = settings.orbit.view.height = height;
    }
    if (request.up) settings.orbit.view.up = parse_up(*request.up);
    if (request.background) settings.background = parse_background(*request.background);
    return settings;
}

/// Opening a GPU a second time is slow, and only the CPU's threads depend on the choice.
std::string describe(const DeviceChoice& device) {
    const Backend backend = device.backend.value_or(Backend::cpu);
    if (backend == Backend::cpu) return described(open_device(device)->info());
    const std::vector<DeviceInfo> all = survey(backend).devices;
    return described(*std::ranges::find(all, device.index.value_or(0), &DeviceInfo::index));
}

template <class Pictures>
engine::PictureOutcome write(Pictures& pictures, std::size_t count, const engine::PictureSettings& settings) {
    const engine::PictureOutcome outcome = [&] {
        ProgressLine line(count, "picture");
        return pictures.write([&](std::size_t done) { line.show(done); });
    }();
    const std::string folder = settings.files.folder, video = settings.files.video.file;
    say("Took {:.3g} s with writing: {}", outcome.seconds, rounded(double(count) / outcome.seconds, "pictures/s"));
    say("Wrote {}{}{}: {}, {}", folder, folder.empty() || video.empty() ? "" : " and ", video,
        counted(count, "picture"), rounded(double(outcome.bytes), "B"));
    return outcome;
}

template <class Pictures>
engine::PictureOutcome shoot(Pictures& pictures, const std::string& subject, const engine::PictureSettings& settings) {
    const std::size_t count = pictures.cameras().size();
    for (const std::string& note : pictures.notes()) say("note: {}", note);
    say("{}, {} from {}, on {}", subject, counted(count, "picture"), pictures.source_of_cameras(),
        describe(pictures.device()));
    return write(pictures, count, settings);
}

void render_splats(const Request& request, const CLI::App& command) {
    refuse(command, {"--keyframe", "--world", "--samples", "--show"}, "splats");
    const engine::PictureSettings settings = resolve(request);
    engine::SplatPictures pictures(settings, resolve_for_splats(request));
    const std::size_t blank = shoot(pictures, counted(pictures.splats(), "splat"), settings).blank;
    if (pictures.fraction() < 1) say("The last had {:.3g}% of the splats", 100 * pictures.fraction());
    if (blank == 0 || pictures.splats() == 0) return;
    say("warning: there is no splat in {}. The cameras may be in another frame than the splats, or --near may be too "
        "large",
        counted(blank, "picture"));
}

void render_robots(Request request, const CLI::App& command) {
    refuse(command, {"--degree", "--antialiased", "--show", "--time", "--budget", "--gaze"},
           "a model, a scene or a run of robots");
    if (request.settings.cameras && (request.settings.frames || command.count("--camera") > 0))
        throw input_error("--cameras excludes --frames and --camera, except for splats");
    request.settings.orbit.view.up = Eigen::Vector3f::UnitZ();
    request.robots.orbits = command.count("--fov") + command.count("--up") + command.count("--distance") > 0;
    const engine::PictureSettings settings = resolve(request);
    engine::RobotPictures pictures(settings, request.robots);
    shoot(pictures, pictures.name(), settings);
}

engine::PictureSettings resolve_for_plots(const Request& request, const CLI::App& command, const char* subject) {
    refuse(command,
           {"--alpha", "--depth", "--cameras", "--camera", "--fov", "--up", "--distance", "--near", "--background",
            "--degree", "--antialiased", "--keyframe", "--world", "--samples", "--time", "--budget", "--gaze"},
           subject);
    engine::PictureSettings settings = resolve(request);
    const DeviceChoice& device = settings.device;
    if (device.backend.value_or(Backend::cpu) != Backend::cpu || device.index)
        say("note: plots are drawn on the CPU, whatever the backend");
    return settings;
}

void render_plasma(const Request& request, const CLI::App& command) {
    const engine::PictureSettings settings = resolve_for_plots(request, command, "a plasma's run");
    const engine::PlasmaPictures pictures(settings, request.shown);
    if (!pictures.run().summary()) say("note: {} is unfinished", pictures.run().folder().string());
    write(pictures.albums(), pictures.albums().count(), settings);
}

void render_tokamak(const Request& request, const CLI::App& command) {
    constexpr const char* subject = "a tokamak's run";
    refuse(command, {"--show"}, subject);
    const engine::PictureSettings settings = resolve_for_plots(request, command, subject);
    const engine::TokamakReader run(settings.subjects.front());
    const engine::Albums albums = engine::plan_pictures(run, settings);
    if (!run.summary()) say("note: {} is unfinished", run.folder().string());
    write(albums, albums.count(), settings);
}

void render(const Request& request, const CLI::App& command) {
    const std::filesystem::path& subject = request.settings.subjects.front();
    switch (const FileKind kind = engine::kind_of(subject)) {
        case FileKind::plasma_run: return render_plasma(request, command);
        case FileKind::tokamak_run: return render_tokamak(request, command);
        case FileKind::model:
        case FileKind::scene:
        case FileKind::task:
        case FileKind::robot_run: return render_robots(request, command);
        case FileKind::splats:
        case FileKind::unknown: return render_splats(request, command);
        default: throw wrong_kind(subject, kind);
    }
}

}  // namespace

void add_render(CLI::App& app) {
    const auto request = std::make_shared<Request>();
    engine::PictureSettings& settings = request->settings;
    CLI::App* command =
        app.add_subcommand("render", "Draw splats, a model, a scene or a run as pictures, depth, plots or video");
    const auto option = [&](const char* name, const char* placeholder, auto& target, const char* help) {
        return command->add_option(name, target, help)->type_name(placeholder);
    };

    option("FILE", "", settings.subjects,
           "Splat files, drawn together; or a model or a scene; or a run, and perhaps a scene to draw it in")
        ->required();
    CLI::Option* out = option("--out", "DIR", settings.files.folder, "Write DIR/NAME.png for each camera or plot");
    command->add_flag("--alpha", settings.files.alpha, "Make the PNGs transparent where nothing is drawn")->needs(out);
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
    option("--frames", "N", settings.frames,
           "Of the orbit (default 24, or 6 seconds of video), or of a run (default all, or real time)")
        ->transform(whole_number(1));
    CLI::Option* named = option("--camera", "NAME", request->robots.camera,
                                "One of the scene's or the model's; for splats, one of --cameras");
    option("--fov", "DEGREES", settings.orbit.view.fov, "The orbit's vertical field of view (default 50)")
        ->excludes(cameras, named);
    option("--up", "AXIS", request->up, "The orbit's axis: -y (for splats), z (for models) and so on, or X,Y,Z")
        ->excludes(cameras, named);
    option("--distance", "D", settings.orbit.distance, "Of the orbit from its centre (default: to fit)")
        ->excludes(cameras, named);
    option("--near", "D", settings.near,
           "Leave out what is nearer (default 0.2, the camera's own, or a tenth of the orbit's distance)");

    option("--background", "COLOUR", request->background,
           "black, white, or R,G,B from 0 to 1 (default: black, or the model's sky)");
    option("--degree", "N", request->splats.look.degree, "Leave out higher harmonics")
        ->transform(whole_number(0, Splats::highest_degree));
    option("--antialiased", "on|off", request->splats.look.antialiased,
           "How the splats were trained (default: as each file says)")
        ->check(CLI::IsMember({"on", "off"}).description(""));
    option("--time", "T[:T]", request->time,
           "Of moving splats, or a range from the first picture to the last (default 0:1)");
    option("--budget", "B", request->budget,
           "Draw fewer splats: a share (25%), a count (80000, 1.5M) or a frame's time (8ms)");
    option("--gaze", "X,Y[,R]", request->gaze,
           "Draw fewer splats beyond R degrees (default 5) of this point; 0.5,0.5 is the middle");
    option("--keyframe", "NAME", request->robots.keyframe, "Pose the model by this keyframe");
    option("--world", "N", request->robots.world, "Of a run (default 0)")->transform(whole_number(0));
    option("--samples", "N", request->robots.samples, "Rays for each pixel of a model (default 4)")
        ->transform(whole_number(1));
    option("--show", "PLOTS", request->shown,
           "Of a plasma's run, in one picture: such as Ex,rho,electrons:x:ux,energy,modes")
        ->delimiter(',')
        ->allow_extra_args(false);
    add_device_options(*command, settings.device);
    command->callback([request, command] { render(*request, *command); });
}

}  // namespace trine::cli

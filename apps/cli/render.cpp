// trine render
#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/terminal.h"
#include "engine/kind/registry.h"
#include "engine/pictures/picture_settings.h"
#include "engine/playback/dependencies.h"

namespace trine::cli {
namespace {

using engine::parse_numbers;

struct RenderRequest {
    engine::PictureSettings settings;
    std::optional<std::string> size, up, background;
    bool overwrite = false;
    engine::Arguments arguments;
};

Eigen::Vector3f parse_background(const std::string& text) {
    if (text == "black") return Eigen::Vector3f::Zero();
    if (text == "white") return Eigen::Vector3f::Ones();
    const auto colour = parse_numbers<float, 3>(text, ',');
    if (colour && std::ranges::all_of(*colour, [](float x) { return x >= 0 && x <= 1; }))
        return Eigen::Vector3f(colour->data());
    throw input_error("--background must be black, white or R,G,B from 0 to 1, and is '{}'", text);
}

engine::PictureSettings resolve(const RenderRequest& request) {
    engine::PictureSettings settings = request.settings;
    engine::PictureFiles& files = settings.files;
    if (files.folder.empty() && files.video.file.empty()) throw input_error("--out or --video is required");
    files.guard = engine::OverwriteGuard(request.overwrite);
    for (const auto& input : engine::file_times_with_dependencies(settings.subjects))
        files.guard.add_input(input.first);
    if (request.size) {
        const auto [width, height] = parse_size(*request.size);
        settings.resolution.width = settings.orbit.view.width = width;
        settings.resolution.height = settings.orbit.view.height = height;
    }
    if (request.up) settings.orbit.view.up = parse_up(*request.up);
    if (request.background) settings.background = parse_background(*request.background);
    return settings;
}

void render(const RenderRequest& request) {
    const engine::Kind& kind =
        *engine::select_kind(request.settings.subjects.front(), engine::Command::render, request.arguments).kind;
    clean_up_on_interruption();
    Terminal terminal;
    kind.render(resolve(request), request.arguments, terminal);
}

}  // namespace

void add_render(CLI::App& app) {
    const auto request = std::make_shared<RenderRequest>();
    engine::PictureSettings& settings = request->settings;
    CLI::App* command = app.add_subcommand("render", "Draw a file or a run as pictures, depth, plots or video");
    const auto option = [&](const char* name, const char* placeholder, auto& target, const char* help) {
        return command->add_option(name, target, help)->type_name(placeholder);
    };

    command
        ->add_option("FILE", settings.subjects,
                     help_on_inputs(engine::Command::render) + ". Any further files are drawn with it")
        ->type_name("")
        ->required();
    CLI::Option* out = option("--out", "DIR", settings.files.folder, "Write DIR/NAME.png for each camera or plot");
    command->add_flag("--alpha", settings.files.alpha, "Make the PNGs transparent where nothing is drawn")->needs(out);
    command->add_flag("--depth", settings.files.depth, "Also write DIR/NAME.depth.h5")->needs(out);
    CLI::Option* video =
        option("--video", "FILE", settings.files.video.file, "Write an .mp4, .mov, .mkv or .webm, through ffmpeg");
    option("--fps", "F", settings.files.video.fps, "The video's frames a second (default 30)")->needs(video);
    command->add_flag("--overwrite", request->overwrite, "Replace files even if they are not earlier renders");

    CLI::Option* cameras = option("--cameras", "PATH", settings.cameras,
                                  "cameras.json, transforms.json or a COLMAP model (default: an orbit)");
    CLI::Option* size = option("--size", "WxH", request->size, "Of every picture (default: the cameras', or 1280x720)");
    option("--scale", "S", settings.resolution.scale, "Multiply the cameras' resolution")
        ->needs(cameras)
        ->excludes(size);
    option("--frames", "N", settings.frames,
           "Of the orbit (default 24, or 6 seconds of video), or of a run (default all, or real time)")
        ->transform(whole_number(1));
    CLI::Option* named = option("--camera", "NAME", settings.camera, "One of the file's own cameras, or of --cameras");
    option("--fov", "DEGREES", settings.orbit.view.fov, "The orbit's vertical field of view (default 50)")
        ->excludes(cameras, named);
    option("--up", "AXIS", request->up,
           "The orbit's axis: z, -y and so on, or X,Y,Z (default: from the splats' floor; z for models)")
        ->excludes(cameras, named);
    option("--distance", "D", settings.orbit.distance, "Of the orbit from its centre (default: to fit)")
        ->excludes(cameras, named);
    option("--near", "D", settings.near,
           "Leave out what is nearer (default 0.2, the camera's own, or a tenth of the orbit's distance)");

    option("--background", "COLOUR", request->background,
           "black, white, or R,G,B from 0 to 1 (default: black, or the model's sky)");
    add_kind_options(*command, engine::Command::render, request->arguments);
    add_device_options(*command, settings.device);
    command->callback([request, command] {
        note_given_options(*command, request->arguments);
        render(*request);
    });
}

}  // namespace trine::cli

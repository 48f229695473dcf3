// trine view
#include "apps/cli/commands.h"
#include "apps/cli/interruption.h"
#include "apps/cli/options.h"
#include "apps/viewer/viewer.h"
#include "foundation/error.h"

namespace trine::cli {
namespace {

void view([[maybe_unused]] const viewer::Options& options) {
#ifdef TRINE_VIEWER
    const Interruption interruption;
    viewer::view(options, [&] { return interruption.received(); });
    Interruption::reraise();
#else
    throw make_error(
        "this build has no viewer, which needs Vulkan, Dear ImGui and GLFW; `trine render` draws pictures and video");
#endif
}

}  // namespace

void add_view(CLI::App& app) {
    const auto options = std::make_shared<viewer::Options>();
    viewer::Request& request = options->request;
    CLI::App* command = app.add_subcommand("view", "Open a window on a file or a run");
    const auto option = [&](const char* name, const char* placeholder, auto& target, const std::string& help) {
        return command->add_option(name, target, help)->type_name(placeholder);
    };

    CLI::Option* file =
        option("FILE", "", request.files, help_on_inputs(engine::Command::view) + " (default: the bundled examples)");
    command->add_flag("--paused", request.paused, "Do not start playing")->needs(file);
    option("--set", "KEY=VALUE", request.assignments, "As for run")->allow_extra_args(false)->needs(file);
    for (CLI::Option* own : add_kind_options(*command, engine::Command::view, request.arguments)) own->needs(file);
    option("--out", "DIR", options->out, "For screenshots, video and recordings (default: the working folder)");
    command
        ->add_option_function<std::string>(
            "--size",
            [options](const std::string& text) { std::tie(options->width, options->height) = parse_size(text); },
            "Of the window, before scaling (default 1360x860)")
        ->type_name("WxH");
    option("--scale", "S", options->scale, "Of the text and the panels (default: the desktop's)")
        ->check(CLI::Range(0.5, 4.0).description(""));
    add_device_options(*command, request.device);
    command->callback([options] { view(*options); });
}

}  // namespace trine::cli

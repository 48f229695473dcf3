// The trine command. It exits with 0, with 2 for bad input or usage, and with 1 for anything else.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>

#include "apps/cli/commands.h"
#include "engine/run/failure.h"

namespace {

using trine::engine::bad_input_status;

int dispatch(int argc, char** argv) {
    CLI::App app(
        "Trine steps robots in thousands of worlds, renders splats and simulates plasma, on CUDA, Vulkan or the CPU.",
        "trine");
    app.set_version_flag("--version", "trine " TRINE_VERSION);
    app.require_subcommand(0, 1);
    trine::cli::add_devices(app);
    trine::cli::add_info(app);
    trine::cli::add_run(app);
    trine::cli::add_export(app);
    trine::cli::add_render(app);
    trine::cli::add_view(app);
    trine::cli::add_convert(app);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_input_status;
    }
    if (!app.get_subcommands().empty()) return 0;
    std::fputs(app.help().c_str(), stderr);
    return bad_input_status;
}

/// With no desktop session, Mesa's layer that orders the GPUs has nothing to ask, and prints errors as it looks.
void quieten_mesa() {
    for (const char* name : {"XDG_RUNTIME_DIR", "DISPLAY", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"}) {
        if (std::getenv(name) != nullptr) return;
    }
    setenv("NODEVICE_SELECT", "1", 0);
}

}  // namespace

int main(int argc, char** argv) {
    quieten_mesa();
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file sizes then fails the write, which gets its message
    try {
        return dispatch(argc, argv);
    } catch (const std::exception& error) {
        const auto [message, status] = trine::engine::failure_of(error);
        std::fprintf(stderr, "trine: %s\n", message);
        return status;
    }
}

#include "apps/cli/program.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "apps/cli/commands.h"
#include "apps/cli/standard_output.h"
#include "engine/run/failure.h"

namespace trine::cli {
namespace {

using engine::bad_input_status;

int dispatch(int argc, const char* const* argv) {
    CLI::App app(
        "Trine steps robots in thousands of worlds, renders splats and simulates plasma, on CUDA, Vulkan or the CPU.",
        "trine");
    app.set_version_flag("--version", "trine " TRINE_VERSION);
    app.require_subcommand(0, 1);
    add_devices(app);
    add_info(app);
    add_run(app);
    add_export(app);
    add_render(app);
    add_view(app);
    add_convert(app);
    add_align(app);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::ostringstream help;
        const int status = app.exit(error, help);
        print_result(help.str());
        return status == 0 ? 0 : bad_input_status;
    }
    if (!app.get_subcommands().empty()) return 0;
    std::fputs(app.help().c_str(), stderr);
    return bad_input_status;
}

}  // namespace

int run_program(int argc, const char* const* argv) {
    protect_standard_streams();
    std::signal(SIGXFSZ, SIG_IGN);  // a limit on file sizes then fails the write, which gets its message
    try {
        const int status = dispatch(argc, argv);
        require_results_written();
        return status;
    } catch (const std::exception& error) {
        const auto [message, status] = engine::failure_of(error);
        std::fprintf(stderr, "trine: %s\n", message);
        return status;
    }
}

}  // namespace trine::cli

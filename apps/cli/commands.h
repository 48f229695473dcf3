// Each function adds one subcommand, which does its work when it is parsed.
#pragma once

#include <CLI/App.hpp>

namespace trine::cli {

void add_devices(CLI::App& app);
void add_info(CLI::App& app);
void add_run(CLI::App& app);
void add_export(CLI::App& app);
void add_render(CLI::App& app);
void add_view(CLI::App& app);
void add_convert(CLI::App& app);
void add_align(CLI::App& app);

}  // namespace trine::cli

// trine export
#include "engine/robots/run_export.h"

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/plasma.h"
#include "apps/cli/terminal.h"
#include "apps/cli/tokamak.h"

namespace trine::cli {
namespace {

using engine::FileKind;

struct Request {
    std::string run, file;
};

void export_robots(const Request& request) {
    const engine::RunReader run(request.run);
    if (!run.summary()) say("note: {} is unfinished, so the export ends at its last saved frame", request.run);
    {
        ProgressLine line(run.frame_count(), "frame");
        engine::export_run(run, request.file, [&](std::size_t frames) { line.show(frames); });
    }
    say("Wrote {}: {} of {}, {}", request.file, counted(run.frame_count(), "frame"),
        counted(run.manifest().worlds, "world"), rounded(double(std::filesystem::file_size(request.file)), "B"));
}

void export_to_file(const Request& request) {
    switch (const FileKind kind = engine::kind_of(request.run)) {
        case FileKind::plasma_run: return export_plasma(request.run, request.file);
        case FileKind::tokamak_run: return export_tokamak(request.run, request.file);
        case FileKind::robot_run:
        case FileKind::unknown: return export_robots(request);
        default: throw wrong_kind(request.run, kind);
    }
}

}  // namespace

void add_export(CLI::App& app) {
    const auto request = std::make_shared<Request>();
    CLI::App* command = app.add_subcommand("export", "Write a run as one HDF5 or CSV file; of a plasma, its history");
    command->add_option("RUN", request->run, "A run's folder")->required()->type_name("");
    command->add_option("OUT", request->file, "The file to write: .h5 or .csv")->required()->type_name("");
    command->callback([request] { export_to_file(*request); });
}

}  // namespace trine::cli

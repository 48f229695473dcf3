// trine export
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "engine/kind/commands.h"

namespace trine::cli {

void add_export(CLI::App& app) {
    struct ExportRequest {
        std::string run, file;
        bool overwrite = false;
    };
    const auto request = std::make_shared<ExportRequest>();
    CLI::App* command = app.add_subcommand("export", "Write a run's results as one HDF5 or CSV file");
    command->add_option("RUN", request->run, "A run's folder")->required()->type_name("");
    command->add_option("OUT", request->file, "The file to write: .h5 or .csv")->required()->type_name("");
    command->add_flag("--overwrite", request->overwrite, "Replace OUT even if it is not an earlier export");
    command->callback([request] {
        clean_up_on_interruption();
        Terminal terminal;
        engine::export_folder(request->run, request->file, request->overwrite, terminal);
    });
}

}  // namespace trine::cli

#include "engine/output/export.h"

#include "foundation/error.h"

namespace trine::engine {

namespace fs = std::filesystem;

ExportFormat export_format(const fs::path& file) {
    const fs::path extension = file.extension(), folder = fs::absolute(file).parent_path();
    if (extension != ".h5" && extension != ".hdf5" && extension != ".csv") {
        throw input_error("cannot export to {}: the name must end in .h5 or .csv", file.string());
    }
    if (!fs::is_directory(folder))
        throw input_error("cannot export to {}: there is no folder {}", file.string(), folder.string());
    return extension == ".csv" ? ExportFormat::csv : ExportFormat::hdf5;
}

InputError name_belongs_to_run(const fs::path& file) {
    return input_error("cannot export to {}: that name belongs to the run itself", file.string());
}

void report_export(const fs::path& file, std::string_view contents, Console& console) {
    console.say("Wrote {}: {}, {}", file.string(), contents, rounded(double(fs::file_size(file)), "B"));
}

}  // namespace trine::engine

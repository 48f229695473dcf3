#include "engine/plasma/history_export.h"

#include <fcntl.h>

#include "engine/output/compression.h"
#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "foundation/text/csv_field.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

void export_hdf5(const PlasmaReader& run, const fs::path& path) {
    hdf5::Object file = hdf5::Object::create_file(path, storage_of(run.manifest()));
    write_provenance(file, run.manifest());
    create_history(file, run.columns(), run.rows());
    file.set_attribute("complete", std::int64_t(run.summary().has_value()));
    std::size_t done = 0;
    run.read([&](const History& history) {
        write_history(file, run.columns(), history, done);
        done += history.size();
    });
    file.close();
}

/// Numbers take the fewest digits that read back exactly.
std::string csv_rows(const History& history) {
    std::string text;
    const auto out = std::back_inserter(text);
    for (std::size_t row = 0; row < history.size(); ++row) {
        fmt::format_to(out, "{},{}", history.values[0][row], history.step[row]);
        for (const std::vector<double>& column : std::span(history.values).subspan(1))
            fmt::format_to(out, ",{}", column[row]);
        text += '\n';
    }
    return text;
}

void export_csv(const PlasmaReader& run, const fs::path& path) {
    std::string header = "time,step";
    for (const Column& column : std::span(run.columns()).subspan(1)) header += ',' + csv_field(column.name);
    const Descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
    file.append(header + '\n');
    run.read([&](const History& history) { file.append(csv_rows(history)); });
}

void check_place(const PlasmaReader& run, const fs::path& file) {
    const fs::path folder = fs::absolute(file).parent_path();
    if (fs::equivalent(folder, run.folder())) {
        throw input_error("cannot export to {}: readers of openPMD would take it for a snapshot; choose another folder",
                          file.string());
    }
    if (history_files.number_of(file) && fs::equivalent(folder, (run.folder() / history_files.prefix).parent_path()))
        throw name_belongs_to_run(file);
}

}  // namespace

void export_history(const PlasmaReader& run, const fs::path& file) {
    if (export_format(file) == ExportFormat::csv)
        return publish_table(file, run.manifest(), [&](const fs::path& temporary) { export_csv(run, temporary); });
    check_place(run, file);
    publish(file, [&](const fs::path& temporary) { export_hdf5(run, temporary); });
}

}  // namespace trine::engine

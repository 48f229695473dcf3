#include "engine/plasma/history_export.h"

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "foundation/text/csv_field.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

void export_hdf5(const PlasmaReader& run, const hdf5::Object& file) {
    create_history(file, run.columns(), run.rows());
    std::size_t done = 0;
    run.read([&](const History& history) {
        write_history(file, run.columns(), history, done);
        done += history.size();
    });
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

void export_csv(const PlasmaReader& run, const Descriptor& file) {
    std::string header = "time,step";
    for (const Column& column : std::span(run.columns()).subspan(1)) header += ',' + csv_field(column.name);
    file.append(header + '\n');
    run.read([&](const History& history) { file.append(csv_rows(history)); });
}

}  // namespace

void export_history(const PlasmaReader& run, const fs::path& file) {
    if (export_format(file) == ExportFormat::hdf5 && fs::equivalent(fs::absolute(file).parent_path(), run.folder())) {
        throw input_error("cannot export to {}: readers of openPMD would take it for a snapshot; choose another folder",
                          file.string());
    }
    publish_export(run.stored(), run.summary().has_value(), file,
                   {std::bind_front(export_hdf5, std::cref(run)), std::bind_front(export_csv, std::cref(run))});
}

}  // namespace trine::engine

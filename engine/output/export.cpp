#include "engine/output/export.h"

#include <fcntl.h>

#include <fstream>

#include "engine/output/compression.h"
#include "engine/output/overwrite_guard.h"
#include "engine/output/provenance.h"
#include "foundation/text/text_file.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

/// Provenance of version 1 has no checksum of its table, which is then known by its first columns.
bool is_csv_export(const fs::path& table) {
    const std::optional<Json> provenance = read_own_json(provenance_file_of(table));
    if (!provenance) return false;
    if (provenance->contains("checksum")) return (*provenance)["checksum"] == Checksum().add_file(table).text();
    const std::string opening = read_text_opening(table);
    return opening.starts_with("time,step,") || opening.starts_with("n,step,") || opening.starts_with("orbit,time,");
}

/// An HDF5 export ends with the checksum of all its other bytes, which HDF5 ignores, and which any edit spoils.
/// Those of version 1 have none, nor the attribute `run`.
bool is_hdf5_export(const fs::path& file) {
    if (!hdf5::is_file_that(file, is_export)) return false;
    if (hdf5::is_file_that(file, [](const hdf5::Object& opened) { return !opened.has_attribute("run"); })) return true;
    std::string end = Checksum().text();
    std::ifstream(file, std::ios::binary).seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
    return Checksum::is_text(end) && end == Checksum().add_file(file, fs::file_size(file) - end.size()).text();
}

const OutputType hdf5_export{"an export", is_hdf5_export};
const OutputType csv_export{"an export", is_csv_export};
const OutputType csv_provenance{"an export's provenance",
                                [](const fs::path& file) { return read_own_json(file).has_value(); }};

}  // namespace

ExportFormat export_format(const fs::path& file) {
    const fs::path extension = file.extension(), folder = fs::absolute(file).parent_path();
    if (extension != ".h5" && extension != ".hdf5" && extension != ".csv") {
        throw input_error("cannot export to {}: the name must end in .h5 or .csv", file.string());
    }
    if (!fs::is_directory(folder))
        throw input_error("cannot export to {}: there is no folder {}", file.string(), folder.string());
    return extension == ".csv" ? ExportFormat::csv : ExportFormat::hdf5;
}

void check_export_target(const StoredRun& run, const fs::path& file, bool overwrite) {
    OverwriteGuard guard(overwrite);
    for (const fs::path& input : run.input_paths()) guard.add_input(input);
    if (export_format(file) == ExportFormat::hdf5) return guard.check(file, hdf5_export);
    guard.check(file, csv_export);
    guard.check(provenance_file_of(link_target(file)), csv_provenance);
}

bool is_export(const hdf5::Object& file) { return has_provenance(file) && file.has_attribute("complete"); }

void publish_export(const StoredRun& run, bool is_complete, const fs::path& file, const ExportWriters& writers) {
    Json manifest = run.manifest();
    manifest["format_version"] = run.format().version;
    if (export_format(file) == ExportFormat::csv) {
        const fs::path table = link_target(file);
        return publish_table(table, link_target(provenance_file_of(table)), manifest, writers.csv);
    }
    publish(link_target(file), [&](const fs::path& temporary) {
        hdf5::Object exported = hdf5::Object::create_file(temporary, {.compressed = is_compressed(manifest)});
        write_provenance(exported, manifest);
        exported.set_ascii("run", to_ascii(manifest));
        exported.set_attribute("complete", std::int64_t(is_complete));
        writers.hdf5(exported);
        exported.close();
        Descriptor(temporary, O_WRONLY | O_APPEND).append(Checksum().add_file(temporary).text());
    });
}

void report_export(const fs::path& file, std::string_view contents, Console& console) {
    console.say("Wrote {}: {}, {}", file.string(), contents, rounded(double(fs::file_size(file)), "B"));
}

}  // namespace trine::engine

// What the exports of all kinds of run share.
#pragma once

#include "engine/kind/console.h"
#include "engine/output/stored_run.h"

namespace trine::engine {

enum class ExportFormat { hdf5, csv };

/// From the file's extension. Throws InputError for an unknown extension, or if the file's folder is missing.
ExportFormat export_format(const std::filesystem::path& file);

/// Throws InputError if exporting the run to that file would replace what it must not.
void check_export_target(const StoredRun& run, const std::filesystem::path& file, bool overwrite);

/// Whether the file has the attributes of an export.
bool is_export(const hdf5::Object& file);

struct ExportWriters {
    std::function<void(const hdf5::Object&)> hdf5;
    std::function<void(const Descriptor&)> csv;
};

/// Calls the writer of the file's format, and adds the provenance. An existing file is replaced atomically.
void publish_export(const StoredRun& run, bool is_complete, const std::filesystem::path& file,
                    const ExportWriters& writers);

/// "Wrote out.h5: 20 frames, 1.2 MB", where `contents` is "20 frames".
void report_export(const std::filesystem::path& file, std::string_view contents, Console& console);

}  // namespace trine::engine

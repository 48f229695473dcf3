// What the exports of all kinds of run share.
#pragma once

#include <filesystem>

#include "engine/kind/console.h"
#include "trine/error.h"

namespace trine::engine {

enum class ExportFormat { hdf5, csv };

/// From the file's extension. Throws InputError for an unknown extension, or if the file's folder is missing.
ExportFormat export_format(const std::filesystem::path& file);

/// The error for an export that would replace one of the run's own files.
InputError name_belongs_to_run(const std::filesystem::path& file);

/// "Wrote out.h5: 20 frames, 1.2 MB", where `contents` is "20 frames".
void report_export(const std::filesystem::path& file, std::string_view contents, Console& console);

}  // namespace trine::engine

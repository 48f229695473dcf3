// What the exports of all kinds of run share.
#pragma once

#include <filesystem>

#include "trine/error.h"

namespace trine::engine {

enum class ExportFormat { hdf5, csv };

/// By the file's extension. Throws InputError for any other, or if its folder is missing.
ExportFormat export_format(const std::filesystem::path& file);

/// For an export that would replace one of the run's own files.
InputError taken_by_run(const std::filesystem::path& file);

}  // namespace trine::engine

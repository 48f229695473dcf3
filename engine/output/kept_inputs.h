// What a run keeps of its inputs, so that it can be drawn, resumed and repeated after they are edited or gone.
#pragma once

#include <functional>
#include <map>

#include "engine/output/hdf5.h"
#include "engine/output/run_files.h"

namespace trine::engine {

using WriteHdf5 = std::function<void(const hdf5::Object&)>;

struct KeptInputs {
    // Copies, by their names among the format's `input_copies`.
    std::map<std::string, std::string> texts;
    std::map<std::string, WriteHdf5> arrays;
    /// Files and folders that are too large to copy, by their roles. The run keeps their paths and checksums.
    std::map<std::string, std::filesystem::path> large;
};

/// A TOML file's text, in which the format's `file_keys` name the copies that lie beside it in the run.
std::string naming_copies(std::string toml, const RunFormat& format);

/// Adds `copies` and `large_inputs` to the manifest of a run in that folder, and makes its other paths portable.
void add_kept_inputs(Json& manifest, const KeptInputs& kept, const RunFormat& format, const std::filesystem::path& run);

}  // namespace trine::engine

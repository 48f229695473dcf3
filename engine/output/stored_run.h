// A run on disk, whose files are checked as they are opened. It may be in progress, or have been killed.
#pragma once

#include "engine/output/hdf5.h"
#include "engine/output/json.h"
#include "engine/output/run_files.h"

namespace trine::engine {

/// Names are relative to the run's folder. Its functions throw InputError, which names the file.
class StoredRun {
public:
    /// Requires a run in that format, and in a version that this program reads.
    StoredRun(std::filesystem::path folder, const RunFormat& format);
    /// For a run that is being written with that manifest.
    StoredRun(std::filesystem::path folder, const RunFormat& format, Json manifest);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    [[nodiscard]] const RunFormat& format() const { return *format_; }
    [[nodiscard]] const Json& manifest() const { return manifest_; }
    [[nodiscard]] const Json& settings() const { return manifest_.at("settings"); }
    /// The `run_id` that each of its files carries. A run of version 1 has none, and takes its manifest's checksum.
    [[nodiscard]] std::string id() const;
    /// The format's version when the run began. Files of version 1 have no identity or checksums.
    [[nodiscard]] int first_version() const;

    /// Returns `read(manifest())`.
    auto read_manifest(const auto& read) const {
        return reading(folder_ / format_->manifest, [&] { return read(manifest_); });
    }
    /// Returns `read(file)`, once that HDF5 file has shown that it is this run's.
    auto read_file(const std::filesystem::path& name, const auto& read) const {
        return reading(folder_ / name, [&] { return read(open(name)); });
    }
    /// The run's results, without the provenance keys; or nothing if the run is incomplete.
    [[nodiscard]] std::optional<Json> read_summary() const;
    /// These read every recorded HDF5 file, or every copy of an input, and compare their checksums.
    void verify_output() const;
    void verify_copies() const;

    /// Where the input file that a setting names was when the run was made; empty if there was none.
    [[nodiscard]] std::filesystem::path input_path(const char* setting) const;
    /// All those files, and the large inputs.
    [[nodiscard]] std::vector<std::filesystem::path> input_paths() const;
    /// The settings, with absolute paths.
    [[nodiscard]] Json resolved_settings() const;
    /// The setting `overrides`. One that named an input file now names the run's copy.
    [[nodiscard]] std::vector<std::string> overrides() const;

    [[nodiscard]] bool has_copy(const char* name) const;
    /// The path of that copy of an input, which is checked first.
    [[nodiscard]] std::filesystem::path checked_copy(const std::string& name) const;
    /// The roles of the inputs that were too large to copy, such as "splats.room".
    [[nodiscard]] std::vector<std::string> large_inputs() const;
    /// Finds one by its path and its checksum.
    [[nodiscard]] std::filesystem::path find_large_input(const std::string& role) const;

private:
    [[nodiscard]] hdf5::Object open(const std::filesystem::path& name) const;
    [[nodiscard]] std::vector<std::filesystem::path> places_of(const std::string& role) const;

    std::filesystem::path folder_;
    const RunFormat* format_;
    Json manifest_;
};

/// Marks an HDF5 file as that run's, under that name.
void write_identity(const hdf5::Object& file, const std::string& run_id, const std::filesystem::path& name);

}  // namespace trine::engine

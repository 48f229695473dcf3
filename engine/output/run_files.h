// What every run has on disk. A run is a folder of files, each of which appears whole under its final name.
//
// The manifest describes the run, and is written first. The summary is written last, and marks the run as complete.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "engine/output/json_fwd.h"
#include "foundation/atomic_files.h"
#include "foundation/error.h"

namespace trine::engine {

/// A series of files such as frames_0000000012.h5. Paths are relative to the run's folder.
struct NumberedFiles {
    const char* prefix;
    int digits;

    [[nodiscard]] std::filesystem::path name(std::uint64_t number) const;
    /// The number in the file's name, if the name belongs to this series. The file need not exist.
    [[nodiscard]] std::optional<std::uint64_t> number_of(const std::filesystem::path& file) const;
    /// The numbers of the files that the run has, in ascending order.
    [[nodiscard]] std::vector<std::uint64_t> numbers_in(const std::filesystem::path& run) const;
    /// The names of those files, in the same order.
    [[nodiscard]] std::vector<std::filesystem::path> names_in(const std::filesystem::path& run) const;
};

/// How one kind of run is stored. Paths are relative to the run's folder.
struct RunFormat {
    const char* name;  ///< the manifest's `format`
    int version;
    const char* manifest;  ///< a folder is recognised by this path, so each kind needs its own
    const char* summary;
    /// Lists the recorded files that a run has, oldest first. --overwrite removes them in reverse.
    std::vector<std::filesystem::path> (*data_files)(const std::filesystem::path& run);
    /// Copies of the run's input files.
    std::vector<const char*> input_copies;

    // --resume requires the manifest's `inputs` and `settings` to be unchanged, with these adjustments.
    /// Settings that may change, such as the paths of input files.
    std::vector<const char*> ignored_settings;
    /// Adds any other parts of the manifest that must not change. May be null.
    void (*add_compared)(const Json& manifest, Json& compared) = nullptr;
    /// Keys of the manifest that, like the device and the build, change how a step is rounded.
    std::vector<const char*> rounding_keys;
    /// A setting that makes the results depend on the wall clock whenever its value is not null. May be null.
    const char* wall_clock_setting = nullptr;
};

/// The subfolder for a manifest and other metadata, in runs whose top folder is read by other programs.
inline constexpr const char* metadata_folder = "trine";
/// Where a run that is made from a deck keeps its copy of the deck.
inline constexpr const char* deck_file = "trine/deck.toml";
inline constexpr const char* checkpoint_folder = "checkpoints";
inline constexpr int checkpoint_digits = 10;

/// Calls `read`, and turns any exception into an InputError that names the file.
template <class Read>
auto reading(const std::filesystem::path& file, const Read& read) {
    try {
        return read();
    } catch (const std::exception& error) {
        throw input_error("cannot read {}: {}", file.string(), error.what());
    }
}

/// Whether the folder has that format's manifest.
bool is_run(const std::filesystem::path& folder, const RunFormat& format);

/// Throws InputError unless the folder is a run in that format, and in a version that this program reads.
Json read_manifest(const std::filesystem::path& folder, const RunFormat& format);

/// The run's results, without the provenance keys; or nothing if the run is incomplete. Throws InputError.
std::optional<Json> read_summary(const std::filesystem::path& folder, const RunFormat& format);

}  // namespace trine::engine

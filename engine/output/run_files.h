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
    /// Whether this path, with its folder, belongs to the series.
    [[nodiscard]] bool contains(const std::filesystem::path& file) const;
    /// The numbers of the files that the run has, in ascending order.
    [[nodiscard]] std::vector<std::uint64_t> numbers_in(const std::filesystem::path& run) const;
};

/// How one kind of run is stored. Paths are relative to the run's folder.
struct RunFormat {
    const char* name;  ///< the manifest's `format`, which begins with "trine-"
    int version;
    const char* manifest;  ///< a folder is recognised by this path, so each kind needs its own
    const char* summary;
    /// Whether a run could record a file under this name. The names of a series must sort by their steps.
    bool (*is_data)(const std::filesystem::path& name);
    /// The copies of its inputs that a run may keep.
    std::vector<const char*> input_copies;
    /// The settings that hold the paths of input files.
    std::vector<const char*> path_settings;
    /// The keys of its TOML file that name other files, each with that file's copy.
    std::vector<std::pair<const char*, const char*>> file_keys;

    // --resume requires the manifest's `inputs` and `settings` to be unchanged, with these adjustments.
    /// Settings that may change, as the paths may.
    std::vector<const char*> ignored_settings;
    /// Restates the `inputs` of an earlier version. May be null.
    void (*migrate_inputs)(Json& inputs) = nullptr;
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
inline constexpr const char* set_aside_folder = "set_aside";

/// The step, if the name has the form of a checkpoint's: checkpoints/NAME_0000000100.h5.
std::optional<std::uint64_t> checkpoint_step(const std::filesystem::path& name);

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

/// Whether a run in that format could give this name to one of its files.
bool is_file_of_run(const std::filesystem::path& name, const RunFormat& format);
/// The names in the folder of which that is true, sorted.
std::vector<std::filesystem::path> files_of_run(const std::filesystem::path& folder, const RunFormat& format);

}  // namespace trine::engine

// A run on disk, of any kind: a folder of files that never change once they have their names.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "foundation/atomic_files.h"
#include "foundation/error.h"

namespace trine::engine {

using Json = nlohmann::ordered_json;

/// Files such as frames_0000000012.h5. Their paths are relative to the run's folder.
struct NumberedFiles {
    const char* prefix;
    int digits;

    [[nodiscard]] std::filesystem::path name(std::uint64_t number) const;
    /// By the file's name alone.
    [[nodiscard]] std::optional<std::uint64_t> number_of(const std::filesystem::path& file) const;
    /// In rising order.
    [[nodiscard]] std::vector<std::uint64_t> numbers_in(const std::filesystem::path& run) const;
};

/// A kind of run. Its manifest is written first, and its summary last, so only a complete run has that.
struct RunFiles {
    const char* format;
    int version;
    const char *manifest, *summary;
};

inline constexpr RunFiles robot_files{"trine-robot-run", 1, "run.json", "summary.json"};
inline constexpr NumberedFiles frames_files{"frames_", 10};

// Readers of openPMD take any .h5, .json or .toml beside the snapshots for one of them, so the rest is a level down.
inline constexpr RunFiles plasma_files{"trine-plasma-run", 1, "trine/run.json", "trine/summary.json"};
inline constexpr NumberedFiles snapshot_files{"data_", 6}, history_files{"trine/history_", 10};
inline constexpr const char* deck_file = "trine/deck.toml";

inline constexpr const char* checkpoint_folder = "checkpoints";
inline constexpr int checkpoint_digits = 10;

/// Indented, with any bytes that are not UTF-8 replaced.
std::string to_text(const Json& json);
/// On one line, with all that is not ASCII escaped. A string alone is as it is.
std::string to_ascii(const Json& json);

/// Throws Error unless the value is a whole number, from 0 to the most that a T holds.
template <class T>
T whole(const Json& value) {
    if (!value.is_number_unsigned() || !std::in_range<T>(value.get<std::uint64_t>()))
        throw make_error("it has {} in place of a count", to_ascii(value));
    return value.get<T>();
}

template <class T>
std::vector<T> wholes(const Json& list) {
    std::vector<T> values;
    for (const Json& value : list) values.push_back(whole<T>(value));
    return values;
}

/// Runs `read`, and blames the file for whatever it throws.
template <class Read>
auto reading(const std::filesystem::path& file, const Read& read) {
    try {
        return read();
    } catch (const std::exception& error) {
        throw input_error("cannot read {}: {}", file.string(), error.what());
    }
}

Json read_json(const std::filesystem::path& file);
/// Throws InputError unless the folder is a run of that kind, in a version that we can read.
Json read_manifest(const std::filesystem::path& folder, const RunFiles& kind);
/// Its results, without its stamp; or nothing, if the run is not complete. Throws InputError.
std::optional<Json> read_summary(const std::filesystem::path& folder, const RunFiles& kind);

}  // namespace trine::engine

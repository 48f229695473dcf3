// The fuzz targets, and what they may use. A target is one parser, and has a reader for each way into it. An input is
// one byte, which picks a reader, and then the contents of that reader's files, with `separator` between them.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace trine::fuzz {

/// The contents of each file. A reader may take any of them, and finds those that the input lacks empty.
using Parts = std::vector<std::string>;
using Seeds = std::function<std::vector<Parts>()>;

inline constexpr std::string_view separator = "\n@@@\n";
inline constexpr std::size_t max_parts = 8;

struct Reader {
    /// It passes by returning, or by throwing InputError.
    std::function<void(const Parts&)> read;
    Seeds seeds;
};

/// By name.
using Targets = std::map<std::string, std::vector<Reader>>;

Targets camera_targets();
Targets dataset_targets();
Targets deck_targets();
Targets geqdsk_targets();
Targets ply_targets();
Targets robot_targets();
Targets run_targets();
Targets splat_targets();

/// It lasts as long as the process.
const std::filesystem::path& scratch_folder();
/// Into that folder. Returns the path.
std::filesystem::path write(const std::string& name, std::string_view contents);

std::string contents(const std::filesystem::path& path);
/// A file of assets/.
std::string asset(const std::string& name);

/// Whether a text seems to name a file outside that folder. Such inputs are skipped, since they would not repeat.
bool names_outside_file(std::string_view text);

/// Ends the process, as a finding, if what a reader returned breaks a promise.
void require(bool holds, const char* promise);

/// 9 x 7 pixels.
inline const std::string white_png{
    "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x09\0\0\0\x07\x08\0\0\0\0\xFF\xF0\x38\xBC"
    "\0\0\0\016IDATx\332c\370\017\003\014\024\260\0\225\041\076\302\070\241\276\054",
    59};

}  // namespace trine::fuzz

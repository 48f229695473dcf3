// What a fuzz target defines, and what it may use. An input is one byte, which picks a reader, and then the contents of
// that reader's files, with `separator` between them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace trine::fuzz {

/// The contents of each file. A reader may take any of them, and finds those that the input lacks empty.
using Parts = std::vector<std::string>;

inline constexpr std::string_view separator = "\n@@@\n";
inline constexpr std::size_t most_parts = 8;

struct Reader {
    /// It passes by returning, or by throwing InputError.
    std::function<void(const Parts&)> read;
    std::function<std::vector<Parts>()> seeds;
};

/// Each target defines it.
std::vector<Reader> readers();

/// Into a folder that lasts as long as the process. Returns the path.
std::filesystem::path write(const std::string& name, std::string_view contents);

std::string contents(const std::filesystem::path& path);
/// A file of assets/.
std::string asset(const std::string& name);

/// Whether a text seems to name a file outside that folder. Such inputs are skipped, since they would not repeat.
bool names_outside_file(std::string_view text);

/// Ends the process, as a finding, if what a reader returned breaks a promise.
void require(bool holds, const char* promise);

}  // namespace trine::fuzz

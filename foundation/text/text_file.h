// Text files as editors, shells and spreadsheets save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trine {

struct TextFormat {
    std::string_view name;  ///< for messages, as in "a CSV file"
    std::size_t max_mebibytes;
    bool may_be_pipe = false;  ///< only for what is read just once
};

/// UTF-16 and UTF-32 become UTF-8, a byte-order mark is dropped, and every line ends with a line feed alone. Other
/// bytes pass as they are. Throws InputError, which names the file.
std::string read_text_file(const std::filesystem::path& file, const TextFormat& format);

/// As much of a regular file's first bytes as is text, to tell its kind by. Empty if it cannot be read.
std::string read_text_opening(const std::filesystem::path& file);
bool looks_like_xml(const std::filesystem::path& file);

/// Throws InputError for a folder, a device or a pipe. `name` is as in TextFormat.
void refuse_special_file(const std::filesystem::path& file, std::string_view name);

/// Whether the bytes begin with the mark of UTF-16 or UTF-32.
bool is_wide_text(std::string_view bytes);
bool is_utf8(std::string_view bytes);

}  // namespace trine

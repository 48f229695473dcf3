#include "foundation/text/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>

#include "foundation/error.h"

namespace trine {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t mebibyte = 1 << 20, piece_size = 1 << 16;
constexpr std::size_t opening_size = 4096;
constexpr std::size_t checked_size = 256;  // beyond it, Fortran programs leave NULs in text that they never set
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF", zip_signature = "PK\3\4", gzip_signature = "\x1F\x8B";

struct Encoding {
    std::string_view mark;
    const char* name;
};

/// UTF-32LE's byte-order mark begins with UTF-16LE's, so it comes first.
constexpr std::array<Encoding, 4> wide_encodings = {{
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
}};

const Encoding* wide_encoding_of(std::string_view bytes) {
    const auto found = std::ranges::find_if(wide_encodings, [&](auto& each) { return bytes.starts_with(each.mark); });
    return found != wide_encodings.end() ? &*found : nullptr;
}

struct Decoded {
    std::string text;
    bool whole = true;  ///< or else it stops at the first bytes that are no character
};

Decoded to_utf8(std::string_view bytes, const char* encoding) {
    constexpr std::size_t max_growth = 2;
    Decoded decoded{std::string(max_growth * bytes.size(), '\0')};
    const iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) throw make_error("the C library cannot read {}", encoding);
    char *from = const_cast<char*>(bytes.data()), *to = decoded.text.data();
    std::size_t left = bytes.size(), room = decoded.text.size();
    iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    decoded.text.resize(decoded.text.size() - room);
    decoded.whole = left == 0;
    return decoded;
}

/// Python's csv module ends a line with CR CR LF on Windows, and the old Mac OS with CR.
void unify_line_ends(std::string& text) {
    std::size_t kept = std::min(text.find('\r'), text.size());
    for (std::size_t at = kept; at < text.size(); ++at) {
        if (text[at] == '\r' && text.compare(at, 2, "\r\n") == 0) continue;
        if (text[at] == '\r' && text.compare(at, 3, "\r\r\n") == 0) continue;
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
}

Decoded decode(std::string bytes) {
    const Encoding* wide = wide_encoding_of(bytes);
    Decoded decoded = wide != nullptr ? to_utf8(bytes, wide->name) : Decoded{std::move(bytes)};
    if (decoded.text.starts_with(utf8_mark)) decoded.text.erase(0, utf8_mark.size());
    unify_line_ends(decoded.text);
    return decoded;
}

void refuse_binary(std::string_view opening, const fs::path& file, const TextFormat& format) {
    if (opening.starts_with(zip_signature)) {
        throw input_error("{} is a ZIP archive, as a spreadsheet's own file is, not {}", file.string(), format.name);
    }
    if (opening.starts_with(gzip_signature)) throw input_error("{} is a gzip stream; unpack it first", file.string());
    if (is_wide_text(opening) || opening.substr(0, checked_size).find('\0') == opening.npos) return;
    throw input_error("{} is binary, or UTF-16 without a byte-order mark; save {} as UTF-8 text", file.string(),
                      format.name);
}

std::string read_bytes(const fs::path& file, const TextFormat& format) {
    std::error_code unknown;
    if (!format.may_be_pipe || !fs::is_fifo(file, unknown)) refuse_special_file(file, format.name);
    std::ifstream stream(file, std::ios::binary);
    if (!stream) throw input_error("cannot open {}: {}", file.string(), std::strerror(errno));

    const auto require_within_limit = [&](std::size_t size) {
        if (size <= format.max_mebibytes * mebibyte) return;
        throw input_error("{} is too large: {} may have {} MiB", file.string(), format.name, format.max_mebibytes);
    };
    std::string bytes, piece(piece_size, '\0');
    if (const std::size_t size = fs::file_size(file, unknown); !unknown) {
        require_within_limit(size);
        bytes.reserve(size);
    }
    while (stream.read(piece.data(), piece_size).gcount() > 0) {
        const std::string_view got(piece.data(), stream.gcount());
        if (bytes.empty()) refuse_binary(got, file, format);
        require_within_limit(bytes.size() + got.size());
        bytes += got;
    }
    if (stream.bad()) throw input_error("cannot read {}: {}", file.string(), std::strerror(errno));
    return bytes;
}

}  // namespace

std::string read_text_file(const fs::path& file, const TextFormat& format) {
    Decoded decoded = decode(read_bytes(file, format));
    if (decoded.whole) return std::move(decoded.text);
    throw input_error("{}:{}: the file begins as UTF-16 or UTF-32, and is cut short or in another encoding from here",
                      file.string(), 1 + std::ranges::count(decoded.text, '\n'));
}

std::string read_text_opening(const fs::path& file) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) return "";
    std::string bytes(opening_size, '\0');
    bytes.resize(std::ifstream(file, std::ios::binary).read(bytes.data(), opening_size).gcount());
    const std::string text = decode(std::move(bytes)).text;
    return text.substr(0, text.find('\0'));
}

bool looks_like_xml(const std::filesystem::path& file) {
    const std::string opening = read_text_opening(file);
    const std::size_t first = opening.find_first_not_of(" \t\r\n");
    return first != opening.npos && opening[first] == '<';
}

void refuse_special_file(const fs::path& file, std::string_view name) {
    std::error_code ignored;
    const fs::file_status status = fs::status(file, ignored);
    if (!fs::exists(status) || fs::is_regular_file(status)) return;
    const char* kind = fs::is_directory(status) ? "a folder" : fs::is_fifo(status) ? "a pipe" : "a device";
    throw input_error("{} is {}, not {}", file.string(), kind, name);
}

bool is_wide_text(std::string_view bytes) { return wide_encoding_of(bytes) != nullptr; }

bool is_utf8(std::string_view bytes) { return to_utf8(bytes, "UTF-8").whole; }

}  // namespace trine

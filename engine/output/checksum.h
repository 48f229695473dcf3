// CRC-32, as zlib computes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace trine::engine {

class Checksum {
public:
    template <class T>
    Checksum& add(const std::vector<T>& values) {
        return add(std::as_bytes(std::span(values)));
    }
    Checksum& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
    Checksum& add(std::span<const std::byte> bytes);
    /// The bytes of a file, or of the files in a folder in the order of their names. Throws InputError.
    /// It takes at most `max_bytes` of each.
    Checksum& add_file(const std::filesystem::path& path, std::uintmax_t max_bytes = UINTMAX_MAX);
    /// Appends `length` bytes whose checksum is `next`, as zlib's crc32_combine does.
    void join(Checksum next, std::size_t length);

    [[nodiscard]] std::uint32_t value() const { return crc_; }
    /// "crc32:0123abcd"
    [[nodiscard]] std::string text() const;
    static bool is_text(std::string_view text);

private:
    std::uint32_t crc_ = 0;
};

}  // namespace trine::engine

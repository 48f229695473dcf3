#include "engine/output/checksum.h"

#include <zlib.h>

#include <cstring>
#include <fstream>
#include <set>

#include "foundation/error.h"
#include "foundation/text/text_file.h"

namespace trine::engine {
namespace {

constexpr std::string_view checksum_prefix = "crc32:";

}  // namespace

Checksum& Checksum::add(std::span<const std::byte> bytes) {
    if (!bytes.empty()) crc_ = std::uint32_t(crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    return *this;
}

Checksum& Checksum::add_file(const std::filesystem::path& path, std::uintmax_t max_bytes) {
    namespace fs = std::filesystem;
    if (fs::is_directory(path)) {
        for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {})) {
            if (fs::is_regular_file(file) && !file.filename().string().starts_with('.')) add_file(file, max_bytes);
        }
        return *this;
    }
    refuse_special_file(path, "a file");
    std::ifstream stream(path, std::ios::binary);
    for (std::string block(1 << 20, '\0'); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
        const std::uintmax_t count = std::min<std::uintmax_t>(stream.gcount(), max_bytes);
        add(std::string_view(block).substr(0, count));
        max_bytes -= count;
    }
    if (!stream.eof()) throw input_error("cannot read {}: {}", path.string(), std::strerror(errno));
    return *this;
}

void Checksum::join(Checksum next, std::size_t length) {
    crc_ = std::uint32_t(crc32_combine(crc_, next.crc_, z_off_t(length)));
}

std::string Checksum::text() const { return fmt::format("{}{:08x}", checksum_prefix, crc_); }

bool Checksum::is_text(std::string_view text) { return text.starts_with(checksum_prefix); }

}  // namespace trine::engine

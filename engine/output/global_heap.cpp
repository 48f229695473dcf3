#include "engine/output/global_heap.h"

#include <array>
#include <string_view>

#include "foundation/rounding.h"

namespace trine::hdf5 {
namespace {

struct CollectionHeader {
    std::array<char, 4> signature;
    std::uint32_t version;
    std::uint64_t size;  ///< with this header
};

struct ObjectHeader {
    std::uint16_t index;  ///< zero for the free space, which comes last
    std::uint16_t references;
    std::uint32_t reserved;
    std::uint64_t size;  ///< without this header or padding; but that of the free space has its header
};

template <class Header>
bool read_header(std::istream& file, std::uint64_t address, Header& header) {
    return bool(file.seekg(std::streamoff(address)).read(reinterpret_cast<char*>(&header), sizeof header));
}

}  // namespace

bool is_intact(std::istream& file, HeapReference string) {
    constexpr std::uint64_t alignment = 8, most_bytes = std::uint64_t{1} << 40;
    if (string.collection == 0) return true;
    CollectionHeader collection{};
    if (!read_header(file, string.collection, collection) || collection.size > most_bytes) return false;
    if (std::string_view(collection.signature.data(), collection.signature.size()) != "GCOL") return false;

    bool found = false;
    std::uint64_t at = sizeof collection;
    for (ObjectHeader object{}; at + sizeof object <= collection.size;) {
        if (!read_header(file, string.collection + at, object) || object.size > collection.size) return false;
        if (object.index == 0) return found && at + object.size == collection.size;
        if (object.index == string.index) found = object.size == string.length;
        at += sizeof object + round_up(object.size, alignment);
    }
    return found && at <= collection.size;
}

}  // namespace trine::hdf5

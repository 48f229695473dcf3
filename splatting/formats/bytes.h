// Reading numbers from bytes. Every format here is little-endian, except big-endian PLY.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "foundation/error.h"

namespace trine::splatting {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;
/// Takes a stream of bytes, piece by piece.
using Sink = std::function<void(ByteView)>;

inline std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline ByteView as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The start of some text that may be garbage, in quotes and fit to print.
std::string excerpt(std::string_view text);

/// The `index`th T from `start`, which need not be aligned.
template <class T>
T load(const std::uint8_t* start, std::size_t index = 0) {
    T value;
    std::memcpy(&value, start + index * sizeof(T), sizeof(T));
    return value;
}

template <class T>
ByteView bytes_of(const T& value) {
    return {reinterpret_cast<const std::uint8_t*>(&value), sizeof(T)};
}

/// Throws InputError unless `what`, of `size` bytes at `offset`, ends within `available` bytes.
inline void require_bytes(std::size_t available, std::size_t offset, std::size_t size, std::string_view what) {
    if (offset <= available && size <= available - offset) return;
    throw input_error("cut short: {} needs {} bytes from byte {}, but the data ends at {}", what, size, offset,
                      available);
}

inline ByteView slice(ByteView bytes, std::size_t offset, std::size_t size, std::string_view what) {
    require_bytes(bytes.size(), offset, size, what);
    return bytes.subspan(offset, size);
}

/// The types that PLY and glTF store.
enum class Scalar { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64 };

constexpr std::size_t size_of(Scalar type) {
    constexpr std::array sizes{1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
    return sizes[std::size_t(type)];
}

/// `count` scalars that lie `stride` bytes apart.
struct Column {
    const std::uint8_t* start = nullptr;
    std::size_t count = 1, stride = 0;
    Scalar type = Scalar::float32;
    bool big_endian = false;

    /// Writes them to every `step`th element of `values`. A double holds all but the largest 64-bit integers exactly.
    void read(double* values, std::size_t step = 1) const;
};

}  // namespace trine::splatting

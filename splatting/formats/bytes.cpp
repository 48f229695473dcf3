#include "splatting/formats/bytes.h"

#include <Eigen/Core>

namespace trine::splatting {
namespace {

template <class T>
void read_as(Column column, double* values, std::size_t step) {
    for (std::size_t i = 0; i < column.count; ++i) {
        auto bytes = load<std::array<std::uint8_t, sizeof(T)>>(column.start + i * column.stride);
        if (column.big_endian) std::ranges::reverse(bytes);
        values[i * step] = double(std::bit_cast<T>(bytes));
    }
}

}  // namespace

std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string shown(text.substr(0, longest));
    std::ranges::replace_if(
        shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return "'" + shown + "'";
}

void Column::read(double* values, std::size_t step) const {
    switch (type) {
        case Scalar::int8: return read_as<std::int8_t>(*this, values, step);
        case Scalar::uint8: return read_as<std::uint8_t>(*this, values, step);
        case Scalar::int16: return read_as<std::int16_t>(*this, values, step);
        case Scalar::uint16: return read_as<std::uint16_t>(*this, values, step);
        case Scalar::int32: return read_as<std::int32_t>(*this, values, step);
        case Scalar::uint32: return read_as<std::uint32_t>(*this, values, step);
        case Scalar::int64: return read_as<std::int64_t>(*this, values, step);
        case Scalar::uint64: return read_as<std::uint64_t>(*this, values, step);
        case Scalar::float16: return read_as<Eigen::half>(*this, values, step);
        case Scalar::float32: return read_as<float>(*this, values, step);
        case Scalar::float64: return read_as<double>(*this, values, step);
    }
}

}  // namespace trine::splatting

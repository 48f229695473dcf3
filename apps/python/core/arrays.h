// Other libraries' arrays as the arguments of a call.
#pragma once

#include <fmt/ranges.h>

#include "apps/python/core/dlpack.h"

namespace trine::python {

using Shape = std::vector<std::size_t>;
using InputArray = nb::ndarray<nb::ro>;
using OutputArray = nb::ndarray<>;

inline std::string as_tuple(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

/// Checks the arrays of one call, which must all be on the host or all on the worlds' GPU. Throws InputError.
class CallArrays {
public:
    explicit CallArrays(const DeviceChoice& device) : device_(device) {}

    /// T is float, int or bool, and const for an input.
    template <class T, class Array>
    std::span<T> take(std::string_view name, const Array& array, const Shape& shape) {
        using Scalar = std::remove_const_t<T>;
        if (array.dtype() != nb::dtype<Scalar>()) {
            throw input_error("{} must be {}", name,
                              std::is_same_v<Scalar, float> ? "float32"
                              : std::is_same_v<Scalar, int> ? "int32"
                                                            : "bool");
        }
        if (const Shape given(array.shape_ptr(), array.shape_ptr() + array.ndim()); given != shape)
            throw input_error("{} must have shape {}, and has {}", name, as_tuple(shape), as_tuple(given));
        if (!is_contiguous(array)) throw input_error("{} must be contiguous", name);
        note_place(name, array.device_type(), array.device_id());
        return {static_cast<T*>(array.data()), array.size()};
    }

    /// Empty for None.
    template <class T, class Array>
    std::span<T> take(std::string_view name, const std::optional<Array>& array, const Shape& shape) {
        return array ? take<T>(name, *array, shape) : std::span<T>();
    }

    WorldMask mask(std::string_view name, const std::optional<InputArray>& array, int worlds) {
        const std::span<const bool> flags = take<const bool>(name, array, {std::size_t(worlds)});
        return {reinterpret_cast<const std::uint8_t*>(flags.data()), flags.size()};
    }

    [[nodiscard]] Location location() const { return location_.value_or(Location::host); }

private:
    void note_place(std::string_view name, int device_type, int device_id) {
        const Location place = device_type == nb::device::cuda::value ? Location::device : Location::host;
        if (place == Location::device && (device_.backend != Backend::cuda || device_.index != device_id))
            throw input_error("{} is on a GPU that the worlds are not on", name);
        if (location_.value_or(place) != place) {
            throw input_error(
                "a call's arrays must all be on the host or all on the GPU, and {} is not with the others", name);
        }
        location_ = place;
    }

    DeviceChoice device_;
    std::optional<Location> location_;
};

void bind_queries(nb::class_<Exporter<Worlds>>& bound);

}  // namespace trine::python

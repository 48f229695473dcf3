// Whole numbers of teams, rows and blocks.
#pragma once

#include <concepts>
#include <type_traits>

#include "foundation/assert.h"

namespace trine {

/// How many groups of `size` hold `count` items, which must not be negative.
template <std::integral T>
constexpr T divide_up(T count, std::type_identity_t<T> size) {
    TRINE_ASSERT(size > 0);
    return count / size + T(count % size != 0);
}

/// The least multiple of `size` that holds `count` items.
template <std::integral T>
constexpr T round_up(T count, std::type_identity_t<T> size) {
    return divide_up(count, size) * size;
}

}  // namespace trine

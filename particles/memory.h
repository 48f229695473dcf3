// The check that refuses a deck whose estimated memory exceeds the device's or the host's.
#pragma once

#include <cstdint>
#include <string_view>

#include "foundation/error.h"

namespace trine::particles {

inline void require_memory(std::string_view deck, std::uint64_t wanted, std::string_view owner, std::uint64_t owned) {
    constexpr double gibibyte = 1 << 30;
    if (wanted <= owned) return;
    throw make_error("{} needs about {:.1f} GiB of memory, and {} has {:.1f} GiB", deck, double(wanted) / gibibyte,
                     owner, double(owned) / gibibyte);
}

}  // namespace trine::particles

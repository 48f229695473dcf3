#include "engine/scene/splat_looks.h"

#include "foundation/error.h"

namespace trine::engine {

void check_looks(const SplatLooks& looks) {
    constexpr float max_stops = 20, max_tint = 100;
    if (looks.visible.empty() || looks.tint.empty() || looks.exposure.empty())
        throw input_error("visible, tint and exposure must each have at least one value");
    for (const Eigen::Vector3f& tint : looks.tint) {
        if (!(tint.array() >= 0 && tint.array() <= max_tint).all())
            throw input_error("a tint must be from 0 to {}", max_tint);
    }
    for (const float stops : looks.exposure) {
        if (!(std::abs(stops) <= max_stops))
            throw input_error("an exposure must be within {} stops, and is {}", max_stops, stops);
    }
}

SplatLooks looks_in_world(const SplatLooks& looks, int world) {
    const auto own = [&](const auto& values) { return std::decay_t<decltype(values)>{values[world % values.size()]}; };
    return {own(looks.visible), own(looks.tint), own(looks.exposure)};
}

// A stop doubles the light, and displayed values are about its 1 / 2.2th power.
kernel::vec4 look_in_world(const SplatLooks& looks, int world) {
    constexpr float display_gamma = 2.2f;
    const SplatLooks own = looks_in_world(looks, world);
    const Eigen::Vector3f gain = std::exp2(own.exposure[0] / display_gamma) * own.tint[0];
    return {gain.x(), gain.y(), gain.z(), own.visible[0] ? 1.0f : 0.0f};
}

}  // namespace trine::engine

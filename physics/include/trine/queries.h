// The arguments of the calls of Worlds that take arrays of the caller's own.
#pragma once

#include <cstdint>
#include <span>

namespace trine {

/// Where all the arrays of a call are.
enum class Location {
    host,   ///< the call copies them, and waits
    device  ///< the worlds' own, under cuda or cpu. The call only queues work, and the arrays must outlast that
};

/// Rays for each world, in the world's frame. A distance is in units of its direction's length.
struct Rays {
    int count = 1;                               ///< in one world
    std::span<const float> origins, directions;  ///< [world, ray, 3]; or [ray, 3], for all worlds
    std::span<const int> excluded_bodies;        ///< [ray], with -1 for none; or empty
    unsigned groups = ~0u;                       ///< a bit for each geom group that they may hit
    bool includes_static = true;                 ///< whether they may hit geoms that are welded to the world

    std::span<float> distances;  ///< [world, ray]: -1 for a miss
    std::span<int> geoms;        ///< [world, ray]: -1 for a miss
    std::span<float> normals;    ///< [world, ray, 3]: zero for a miss
};

/// The step of finite differences in positions, in m or rad.
inline constexpr float default_eps = 1e-4f;

/// A byte for each world, which is not zero for those that a call acts on. If it is empty, the call acts on all.
using WorldMask = std::span<const std::uint8_t>;

/// The parts of a state vector, in their order, with the values of mjtState. A signature is a sum of them.
/// It may have the other bits of mjtState too, whose parts are empty.
enum StateBit : unsigned {
    state_time = 1,
    state_qpos = 2,
    state_qvel = 4,
    state_act = 8,
    state_warmstart = 32,
    state_ctrl = 64,
    state_qfrc_applied = 128,
    state_xfrc_applied = 256,
    state_eq_active = 512,
    state_mocap_pos = 1024,
    state_mocap_quat = 2048
};

}  // namespace trine

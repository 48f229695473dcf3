// Following guiding centres on a device, without any electric field.
#pragma once

#include "compute/archive.h"
#include "particles/tokamak/device_field.h"
#include "particles/tokamak/kernels/follow.h"

namespace trine::tokamak {

/// Holds the output of the deck's steps, and can take no more. The deck and the queue must outlive it.
class OrbitFollower {
public:
    OrbitFollower(const Deck& deck, Queue& queue);

    [[nodiscard]] Queue& queue() const { return queue_; }
    void step(int count);
    [[nodiscard]] int steps() const { return args_.last_step; }
    void serialise(Archive& archive);
    /// The orbits up to the present step.
    [[nodiscard]] std::vector<Orbit> orbits() const;

private:
    const Deck& deck_;
    Queue& queue_;
    DeviceField field_;
    Buffer<kernel::vec2> wall_;
    Buffer<float> clearance_;
    Buffer<kernel::OrbitProgress> tracks_;
    Buffer<kernel::Waypoint> paths_, punctures_;
    kernel::FollowArgs args_;
};

/// `go_on` is called every so often with the number of steps done. If it returns false, the orbits end there.
std::vector<Orbit> follow_orbits(const Deck& deck, Queue& queue, const std::function<bool(std::int64_t)>& go_on = {});

}  // namespace trine::tokamak

// An equilibrium on a device, and conversions between (R, phi, Z) and the kernels' coordinates.
#pragma once

#include "compute/queue.h"
#include "particles/tokamak/deck.h"
#include "particles/tokamak/kernels/magnetic_field.h"

namespace trine::tokamak {

class DeviceField {
public:
    DeviceField(const Deck& deck, Queue& queue);

    [[nodiscard]] const kernel::MagneticField& view() const { return view_; }

private:
    Buffer<kernel::vec4> flux_, toroidal_;
    kernel::MagneticField view_;
};

inline kernel::vec4 to_vec4(double x, double y, double z, double w) { return {float(x), float(y), float(z), float(w)}; }

kernel::vec2 from_axis(const Equilibrium& equilibrium, PoloidalPoint at);
kernel::vec4 to_state(const Equilibrium& equilibrium, PoloidalPoint at, double phi, double parallel_speed);
/// Also computes the energy and the canonical toroidal momentum.
OrbitPoint from_state(const Deck& deck, kernel::vec4 state, double moment, double time);

}  // namespace trine::tokamak

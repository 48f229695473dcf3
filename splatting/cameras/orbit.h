// The orbit, for callers that keep only the subjects of their splats.
#pragma once

#include "splatting/cameras/subject.h"
#include "trine/camera.h"

namespace trine::splatting {

/// Throws InputError, naming the member at fault.
void check(const OrbitOptions& options);

struct Orbit {
    std::vector<Camera> cameras;
    float distance = 0;
    bool indoors = false;
};

/// It goes anticlockwise as seen from above, and begins `first_degrees` on its way.
Orbit orbit_around(Subject subject, const OrbitOptions& options, double first_degrees = 0);

}  // namespace trine::splatting

// Plans an orbit from a subject, for callers that do not keep their splats on the host.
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

/// The orbit goes anticlockwise as seen from above, from an azimuth of `first_degrees`.
Orbit orbit_around(Subject subject, const OrbitOptions& options, double first_degrees = 0);

}  // namespace trine::splatting

// What the library demands of its arguments. Each throws InputError, naming the member at fault.
#pragma once

#include "trine/camera.h"
#include "trine/splats.h"

namespace trine::splatting {

/// The degree, and that the arrays' sizes agree. Values are not read.
void check(const Splats& splats);
void check(const Placement& placement);
void check(const Camera& camera);
void check_time(double time);

}  // namespace trine::splatting

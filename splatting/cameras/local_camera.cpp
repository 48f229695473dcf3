// A camera in the local frame of a set of splats, for callers that run their own generators.
#include "splatting/checks.h"
#include "splatting/render/own_frame.h"

namespace trine {

Camera camera_in_frame(const Camera& camera, const Placement& placement) {
    splatting::check(camera);
    splatting::check(placement);
    return splatting::in_own_frame(placement, camera);
}

}  // namespace trine

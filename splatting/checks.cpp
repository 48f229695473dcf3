#include "splatting/checks.h"

#include "foundation/error.h"

namespace trine::splatting {
namespace {

constexpr float rotation_tolerance = 1e-2f;  // files round their matrices

bool is_positive(float x) { return x > 0 && std::isfinite(x); }

}  // namespace

void check(const Splats& splats) {
    if (splats.degree < 0 || splats.degree > Splats::highest_degree) {
        throw input_error("the harmonics' degree must be from 0 to {}, and is {}", Splats::highest_degree,
                          splats.degree);
    }
    const auto require_size = [&](const char* name, std::size_t size, std::size_t each) {
        if (size == splats.size() * each) return;
        throw input_error("{} means need {} {}, and there are {}", splats.size(), splats.size() * each, name, size);
    };
    if (!splats.origin.allFinite()) throw input_error("the splats' origin must be finite");
    require_size("scales", splats.scales.size(), 1);
    require_size("rotations", splats.rotations.size(), 1);
    require_size("opacities", splats.opacities.size(), 1);
    require_size("harmonics", splats.harmonics.size(), splats.coefficients());
}

void check(const Placement& placement) {
    if (!placement.position.allFinite()) throw input_error("a placement's position must be finite");
    if (!is_positive(placement.rotation.norm())) throw input_error("a placement's rotation must be finite, and not 0");
    if (!is_positive(placement.scale)) {
        throw input_error("a placement's scale must be positive, and is {}", placement.scale);
    }
}

void check(const Camera& camera) {
    const auto refuse = [&](const std::string& problem) {
        throw input_error("{}: {}", camera.name.empty() ? "the camera" : "camera '" + camera.name + "'", problem);
    };
    if (std::min(camera.width, camera.height) < 1 || std::max(camera.width, camera.height) > Camera::longest_side) {
        refuse(fmt::format("width and height must be from 1 to {}, and are {} and {}", Camera::longest_side,
                           camera.width, camera.height));
    }
    if (!is_positive(camera.fx) || !is_positive(camera.fy)) {
        refuse(fmt::format("fx and fy must be positive, and are {} and {}", camera.fx, camera.fy));
    }
    if (!std::isfinite(camera.cx) || !std::isfinite(camera.cy)) refuse("cx and cy must be finite");
    const Eigen::Vector<float, 8> distortion(camera.distortion.data());
    if (!distortion.allFinite()) refuse("its distortion must be finite");
    if (camera.fisheye && !distortion.tail<4>().isZero(0)) refuse("a fisheye's distortion has only k1, k2, k3 and k4");
    if (!is_positive(camera.near)) refuse(fmt::format("near must be positive, and is {}", camera.near));
    if (!camera.position.allFinite()) refuse("its position must be finite");
    if (!camera.rotation.allFinite() || !camera.rotation.isUnitary(rotation_tolerance)) {
        refuse("its rotation's columns must be at right angles, and of length 1");
    }
}

void check_time(double time) {
    if (!std::isfinite(time)) throw input_error("the time must be finite, and is {}", time);
}

}  // namespace trine::splatting

// A camera's lens on the host. splatting/intrinsics.h has the model.
#pragma once

#include <span>

#include "splatting/intrinsics.h"
#include "trine/camera.h"

namespace trine::splatting {

bool is_pinhole(const Camera& camera);
/// The coefficients that its model has, in OpenCV's order; none for a pinhole.
std::vector<float> distortion_of(const Camera& camera);
/// Takes 0, 4, 5 or 8 coefficients, or for a fisheye 0 or 4. Throws InputError for any other number.
void set_distortion(Camera& camera, std::span<const float> coefficients);

kernel::Intrinsics intrinsics_of(const Camera& camera);

/// The point at a depth of 1 that falls on a position in the picture, in the camera's frame.
Eigen::Vector3f ray_through(const kernel::Intrinsics& lens, const Eigen::Vector2f& pixel);
/// The position in the picture of a point in the camera's frame.
Eigen::Vector2f pixel_of(const kernel::Intrinsics& lens, const Eigen::Vector3f& point);

/// Scales the size and the intrinsics, so that the picture shows the same with another number of pixels.
void resize(Camera& camera, int width, int height);

}  // namespace trine::splatting

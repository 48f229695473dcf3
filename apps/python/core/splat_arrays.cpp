#include "apps/python/core/splat_arrays.h"

namespace trine::python {
namespace {

std::vector<Eigen::Vector3f> to_vectors(const Floats& array) {
    const auto* first = reinterpret_cast<const Eigen::Vector3f*>(array.data());
    return {first, first + array.size() / 3};
}

}  // namespace

Splats to_splats(const SplatArrays& arrays) {
    const auto& [means, scales, rotations, opacities, harmonics, antialiased, origin] = arrays;
    Splats splats{.means = to_vectors(means),
                  .scales = to_vectors(scales),
                  .opacities = {opacities.data(), opacities.data() + opacities.size()},
                  .harmonics = to_vectors(harmonics),
                  .degree = int(std::lround(std::sqrt(harmonics.shape(1)))) - 1,
                  .antialiased = antialiased,
                  .origin = Eigen::Vector3d(origin.data())};
    for (const float *q = rotations.data(), *end = q + rotations.size(); q != end; q += 4) {
        splats.rotations.push_back(Eigen::Quaterniond(q[0], q[1], q[2], q[3]).normalized().cast<float>());
    }
    return splats;
}

SplatTuple to_arrays(Splats splats) {
    for (Eigen::Quaternionf& q : splats.rotations)
        q.coeffs() = Eigen::Vector4f(q.w(), q.x(), q.y(), q.z());  // Eigen stores w last
    const std::size_t n = splats.size();
    return nb::make_tuple(adopt(std::move(splats.means), {n, 3}), adopt(std::move(splats.scales), {n, 3}),
                          adopt(std::move(splats.rotations), {n, 4}), adopt(std::move(splats.opacities), {n}),
                          adopt(std::move(splats.harmonics), {n, splats.coefficients(), 3}), splats.antialiased,
                          nb::make_tuple(splats.origin.x(), splats.origin.y(), splats.origin.z()));
}

}  // namespace trine::python

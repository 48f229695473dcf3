#include "particles/pic/cherenkov_corrector.h"

#include <Eigen/LU>
#include <numbers>

TRINE_DECLARE_KERNEL(cherenkov_filter32, CherenkovFilterArgs)
TRINE_DECLARE_KERNEL(cherenkov_filter64, CherenkovFilterArgs)

namespace trine::particles {
namespace {

// The filter's response, 1 + the sum of 2 w_j (cos(j k dx) - 1), is made exact at four wavenumbers.
Eigen::Vector4d corrector_weights(const Mesh& mesh, int axis) {
    constexpr double shortest_exact_wave = 2.5;  // k dx
    const auto sinc = [](double x) { return std::sin(x) / x; };
    Eigen::Matrix4d responses;
    Eigen::Vector4d wanted;
    for (int i = 0; i < kernel::FILTER_REACH; ++i) {
        const double k = shortest_exact_wave * std::sin(std::numbers::pi / 2 * (i + 0.5) / kernel::FILTER_REACH);
        wanted[i] = sinc(k * mesh.dt / mesh.spacing[axis]) / std::pow(sinc(k / 2), 2) - 1;
        for (int j = 0; j < kernel::FILTER_REACH; ++j) responses(i, j) = 2 * (std::cos((j + 1) * k) - 1);
    }
    return responses.inverse() * wanted;
}

}  // namespace

std::function<double(double)> corrector_response(const Mesh& mesh, int axis) {
    return [weights = corrector_weights(mesh, axis)](double phase) {
        double response = 1;
        for (int j = 0; j < kernel::FILTER_REACH; ++j) response += 2 * weights[j] * (std::cos((j + 1) * phase) - 1);
        return response;
    };
}

CherenkovCorrector::CherenkovCorrector(Queue& queue, const Mesh& mesh, const Domain& domain, int axis)
    : queue_(queue), mesh_(mesh), domain_(domain), args_{.grid = mesh.grid, .axis = axis} {
    Eigen::Vector4f::Map(args_.weights) = corrector_weights(mesh, axis).cast<float>();
}

void CherenkovCorrector::apply(Fields& fields) {
    for (int c = 0; c < kernel::FIRST_MAGNETIC; ++c) {
        if (c == args_.axis) continue;
        args_.unfiltered = fields.evolved[c].ptr();
        args_.filtered = fields.corrected[c].ptr();
        domain_.for_segments(Domain::electric_ghosts, [&](Range segments) {
            args_.first_segment = int(segments.first);
            queue_.run("correct field", mesh_.float64 ? kernel::cherenkov_filter64 : kernel::cherenkov_filter32,
                       {int(segments.count)}, args_);
        });
    }
}

}  // namespace trine::particles

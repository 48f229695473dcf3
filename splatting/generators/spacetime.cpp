#include "splatting/generators/spacetime.h"

#include "splatting/formats/encodings.h"
#include "splatting/generators/readers.h"
#include "splatting/generators/target.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(spacetime_splats, SpacetimeArgs)

namespace trine::splatting {
namespace {

using Eigen::Vector3f;

struct Spacetime {
    Splats colours;
    std::vector<kernel::SpacetimeGaussian> gaussians;
};

class SpacetimePlayer {
public:
    SpacetimePlayer(const Spacetime& model, Target& target)
        : target_(target), gaussians_(target.queue().upload(model.gaussians)) {
        target.to_replace().write(target.queue(), model.colours);
    }

    void play(double time, const Camera& /*camera*/) {
        if (played_.is(time, target_)) return;
        const int count = int(gaussians_.size());
        target_.queue().run("spacetime", kernel::spacetime_splats, grid_for(count),
                            {target_.to_change(), gaussians_.ptr(), float(time), count});
        played_.set(time, target_);
    }

private:
    Target& target_;
    Buffer<kernel::SpacetimeGaussian> gaussians_;
    LastPlayed played_;
};

/// Columns of a row of the file.
constexpr int peak = 3, log_duration = 4, opacity_logit = 5, motion = 6, log_scales = 15, quaternion = 18, spin = 22;

kernel::SpacetimeGaussian spacetime_gaussian_of(const float* row) {
    constexpr float shortest_log = -40;
    const auto three = [&](int first, float fourth) { return kernel::vec4(to_kernel(Vector3f(row + first)), fourth); };
    return {three(0, row[peak]),
            three(motion, std::exp(-std::max(row[log_duration], shortest_log))),
            three(motion + 3, sigmoid(row[opacity_logit])),
            three(motion + 6, 0),
            {to_kernel(scales_from_logs(Vector3f(row + log_scales))), 0},
            three(quaternion + 1, row[quaternion]),
            three(spin + 1, row[spin])};
}

}  // namespace

GeneratorFile read_spacetime(const InputFile& input) {
    PlyRows rows(input);
    if (vertices_of(rows).has("f_t_0") || vertices_of(rows).has("f_dc_3")) {
        throw input_error(
            "holds the full model of Spacetime Gaussians, whose colours need a network; Trine reads the lite model");
    }
    if (vertices_of(rows).has("f_rest_0"))
        throw input_error("holds Spacetime Gaussians with f_rest; Trine reads the lite model, whose colours are plain");
    std::vector<std::string> names{"x", "y", "z", "trbf_center", "trbf_scale", "opacity"};
    add_numbered(names, "motion_", 9);
    add_numbered(names, "scale_", 3);
    add_numbered(names, "rot_", 4);
    add_numbered(names, "omega_", 4);

    GeneratorFile file{.format = "Spacetime Gaussians"};
    VertexTable table = read_vertices(rows, names, file);
    Spacetime model{std::move(table.colours), std::vector<kernel::SpacetimeGaussian>(table.size())};
    for (Vector3f& colour : model.colours.harmonics) colour = harmonic_from_colour(colour);
    for (std::size_t i = 0; i < table.size(); ++i) model.gaussians[i] = spacetime_gaussian_of(table.row(i));
    file.generator = generator_of<SpacetimePlayer>(std::make_shared<const Spacetime>(std::move(model)));
    return file;
}

}  // namespace trine::splatting

// Lays out the tensors of a 4D-GS network for its kernel.
#include "foundation/rounding.h"
#include "splatting/formats/checkpoint.h"
#include "splatting/generators/hexplane.h"

namespace trine::splatting {
namespace {

using kernel::OUTPUT_GROUP;

constexpr std::size_t quad = 4, widest = 512, max_quads = INT32_MAX;
constexpr float rectified = 0, unrectified = -std::numeric_limits<float>::max();

/// Appends `floats` zeros to `quads`, and returns the first.
float* extend(std::vector<kernel::vec4>& quads, std::size_t floats) {
    const std::size_t first = quads.size();
    if (first + floats / quad > max_quads) throw input_error("the network has more than {} numbers", quad * max_quads);
    quads.resize(first + floats / quad, {0, 0, 0, 0});
    return reinterpret_cast<float*>(&quads[first]);
}

/// A layer's inputs or outputs, as rows of scratch memory. The values come in runs, each padded with zeros.
struct Activations {
    [[nodiscard]] std::size_t size() const { return runs * run; }
    [[nodiscard]] std::size_t rows() const { return runs * padded_run; }
    [[nodiscard]] std::size_t row_of(std::size_t i) const { return i / run * padded_run + i % run; }

    std::size_t first = 0, runs = 1, run = 0, padded_run = 0;
};

class Builder {
public:
    explicit Builder(const std::filesystem::path& path) : checkpoint_(path) {}

    Deformation build(const UsedHeads& used) && {
        read_box();
        Activations trunk = add_planes();
        const std::size_t width = read("feature_out.0.bias", {0}).shape[0];
        half_ = std::max(trunk.rows(), round_up(width, OUTPUT_GROUP));
        if (half_ > widest) throw input_error("a layer is {} wide, and Trine takes at most {}", half_, widest);
        made_.rows = int(2 * half_);

        for (int k = 0; has(fmt::format("feature_out.{}.bias", k)); k += 2)
            trunk = add_layer(fmt::format("feature_out.{}", k), trunk, width, half_ - trunk.first, rectified);
        const auto head = [&](bool is_used, const char* name, std::size_t outputs) {
            return is_used ? add_head(name, trunk, outputs) : kernel::NO_HEAD;
        };
        made_.heads = {head(used.mean, "pos_deform", 3), head(used.scales, "scales_deform", 3),
                       head(used.rotation, "rotations_deform", 4), head(used.opacity, "opacity_deform", 1),
                       head(used.harmonics, "shs_deform", kernel::sh_values(Splats::highest_degree))};
        return std::move(made_);
    }

private:
    static std::string whole(const std::string& name) { return "deformation_net." + name; }
    [[nodiscard]] bool has(const std::string& name) const { return checkpoint_.has(whole(name)); }
    Tensor read(const std::string& name, const std::vector<std::size_t>& shape) {
        return checkpoint_.read(whole(name), shape);
    }

    /// The bounding box's first corner is the greater one, and maps to the planes' first cells.
    void read_box() {
        const Tensor box = read("grid.aabb", {2, 3});
        made_.corner = Eigen::Vector3f(box.values.data());
        made_.per_length = (Eigen::Vector3f(&box.values[3]) - made_.corner).cwiseInverse();
        if (!made_.per_length.allFinite()) throw input_error("{} has no volume", whole("grid.aabb"));
    }

    Activations add_planes() {
        const std::size_t features = read("grid.grids.0.0", {1, 0, 0, 0}).shape[1];
        Activations inputs{.runs = 0, .run = features, .padded_run = round_up(features, quad)};
        made_.quads = int(inputs.padded_run / quad);
        for (; has(fmt::format("grid.grids.{}.0", inputs.runs)); ++inputs.runs) {
            for (int plane = 0; plane < kernel::PLANES; ++plane) {
                add_plane(read(fmt::format("grid.grids.{}.{}", inputs.runs, plane), {1, features, 0, 0}),
                          inputs.padded_run);
            }
        }
        return inputs;
    }

    void add_plane(const Tensor& plane, std::size_t padded) {
        const std::size_t cells = plane.shape[2] * plane.shape[3];
        made_.planes.push_back({int(made_.features.size()), int(plane.shape[3]), int(plane.shape[2])});
        float* const features = extend(made_.features, cells * padded);
        for (std::size_t i = 0; i < plane.values.size(); ++i)
            features[i % cells * padded + i / cells] = plane.values[i];
    }

    Activations add_layer(const std::string& name, const Activations& from, std::size_t outputs, std::size_t to_row,
                          float least) {
        const Tensor weight = read(name + ".weight", {outputs, from.size()}), bias = read(name + ".bias", {outputs});
        const Activations to{.first = to_row, .run = outputs, .padded_run = round_up(outputs, OUTPUT_GROUP)};
        made_.layers.push_back({int(made_.weights.size()), int(from.rows()), int(to.rows() / OUTPUT_GROUP),
                                int(from.first), int(to.first), least});
        float* const weights = extend(made_.weights, to.rows() * (from.rows() + 1));
        for (std::size_t out = 0; out < outputs; ++out) {
            float* const own = weights + out / OUTPUT_GROUP * (from.rows() + 1) * OUTPUT_GROUP + out % OUTPUT_GROUP;
            for (std::size_t in = 0; in < from.size(); ++in)
                own[from.row_of(in) * OUTPUT_GROUP] = weight.values[out * from.size() + in];
            own[from.rows() * OUTPUT_GROUP] = bias.values[out];
        }
        return to;
    }

    int add_head(const std::string& name, const Activations& trunk, std::size_t outputs) {
        const Activations hidden = add_layer(name + ".1", trunk, trunk.size(), half_ - trunk.first, rectified);
        const Activations result = add_layer(name + ".3", hidden, outputs, made_.rows, unrectified);
        made_.rows += int(result.rows());
        return int(result.first);
    }

    Checkpoint checkpoint_;
    Deformation made_;
    std::size_t half_ = 0;  // rows in each of the layers' two ping-pong buffers. The heads' outputs follow them
};

}  // namespace

Deformation read_deformation(const std::filesystem::path& checkpoint, const UsedHeads& used) {
    return Builder(checkpoint).build(used);
}

}  // namespace trine::splatting

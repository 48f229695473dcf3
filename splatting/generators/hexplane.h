// A 4D-GS model on the host, laid out for its kernel, and on a device.
#pragma once

#include "splatting/generators/network.h"
#include "splatting/generators/target.h"
#include "trine/splat_files.h"

namespace trine::splatting {

/// Which heads of a network were trained. A checkpoint always holds all five.
struct UsedHeads {
    bool mean = true, scales = true, rotation = true, opacity = false, harmonics = false;
};

struct Deformation {
    Eigen::Vector3f corner, per_length;
    std::vector<kernel::FeaturePlane> planes;
    std::vector<kernel::DenseLayer> layers;
    std::vector<kernel::vec4> features, weights;
    kernel::Heads heads{};
    int quads = 0;  ///< of a level's features, which are padded to fours
    int rows = 0;   ///< of scratch memory
};

/// Throws InputError.
Deformation read_deformation(const std::filesystem::path& checkpoint, const UsedHeads& used);

struct Hexplane {
    [[nodiscard]] int raw_size() const {
        return kernel::RAW_HARMONICS +
               (network.heads.harmonics == kernel::NO_HEAD ? 0 : kernel::sh_values(colours.degree));
    }

    Deformation network;
    Splats colours;
    std::vector<float> canonical;  ///< [splat, raw_size]
};

class DeviceHexplane {
public:
    DeviceHexplane(Queue& queue, const Hexplane& model);

    /// The launch that deforms the canonical splats into `splats`, at a time from 0 to 1.
    [[nodiscard]] Grid grid() const;
    [[nodiscard]] kernel::DeformArgs args(double time, kernel::WritableSplats splats) const;

private:
    Buffer<float> canonical_;
    Buffer<kernel::vec4> features_, weights_;
    Buffer<kernel::FeaturePlane> planes_;
    Buffer<kernel::DenseLayer> layers_;
    kernel::DeformArgs args_;
    int rows_;
};

/// Reads a checkpoint, the point_cloud.ply beside it, and the cfg_args beside or above it. Fills in `file`'s facts.
Hexplane load_hexplane(const std::filesystem::path& checkpoint, GeneratorFile& file);

}  // namespace trine::splatting

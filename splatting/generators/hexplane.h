// A 4D-GS model, laid out for its kernel, and what plays it.
#pragma once

#include "splatting/generators/deform.h"
#include "splatting/generators/target.h"
#include "trine/splat_files.h"

namespace trine::splatting {

/// Which outputs of a network were trained. All five are always saved.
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
               (network.heads.harmonics == kernel::NO_HEAD ? 0 : kernel::harmonic_values(colours.degree));
    }

    Deformation network;
    Splats colours;
    std::vector<float> rest;  ///< [splat, raw_size]
};

class HexplanePlayer {
public:
    HexplanePlayer(const Hexplane& model, Target& target);

    void play(double time, const Camera& camera);
    /// Plays, and returns the values before their activation, laid out as `rest`.
    std::vector<float> raw_values(double time);

private:
    void launch(double time, kernel::DeformArgs args);

    Target& target_;
    Buffer<float> rest_;
    Buffer<kernel::vec4> features_, weights_;
    Buffer<kernel::FeaturePlane> planes_;
    Buffer<kernel::DenseLayer> layers_;
    kernel::DeformArgs args_;
    int rows_;
    LastPlayed played_;
};

/// From a checkpoint, with the point_cloud.ply beside it and the cfg_args beside or above it. It describes it in
/// `file`.
Hexplane load_hexplane(const std::filesystem::path& checkpoint, GeneratorFile& file);

}  // namespace trine::splatting

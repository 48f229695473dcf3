#include "splatting/generators/hexplane.h"

#include "foundation/rounding.h"
#include "splatting/arrays.h"
#include "splatting/formats/cfg_args.h"
#include "splatting/generators/readers.h"
#include "splatting/render/own_frame.h"

TRINE_DECLARE_KERNEL(deform_splats, DeformArgs)

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

/// As many as leave enough shared memory for several teams on one multiprocessor.
int splats_per_team(int rows, const DeviceInfo& device) {
    constexpr std::size_t roomy_bytes = 44 << 10;
    int splats = 64;
    while (splats > 4 && sizeof(float) * rows * splats > std::min(roomy_bytes, device.shared_bytes)) splats /= 2;
    return splats;
}

fs::path find_settings(const fs::path& folder) {
    for (const fs::path& place : {folder, folder / ".." / ".."}) {
        if (std::error_code ignored; fs::exists(place / "cfg_args", ignored)) return place / "cfg_args";
    }
    throw input_error(
        "there is no cfg_args beside deformation.pth or two folders above it; only that tells which heads were "
        "trained");
}

UsedHeads read_settings(const fs::path& path, GeneratorFile& file) {
    const TrainerSettings settings(as_text(InputFile(path).read_all()));
    for (const char* option : {"apply_rotation", "static_mlp", "empty_voxel", "no_grid", "grid_pe"}) {
        if (settings.is_set(option)) throw input_error("it was trained with {}, which Trine does not evaluate", option);
    }
    if (settings.is_set("white_background")) file.background.setOnes();
    return {!settings.is_set("no_dx"), !settings.is_set("no_ds"), !settings.is_set("no_dr"),
            !settings.is_set("no_do", true), !settings.is_set("no_dshs", true)};
}

VertexTable read_canonical(const fs::path& path, GeneratorFile& file) {
    const InputFile input(path);
    PlyRows rows(input);
    std::vector<std::string> names{"x", "y", "z"};
    add_numbered(names, "scale_", 3);
    add_numbered(names, "rot_", 4);
    names.emplace_back("opacity");
    return read_vertices(rows, names, file);
}

class HexplanePlayer {
public:
    HexplanePlayer(const Hexplane& model, Target& target) : target_(target), network_(target.queue(), model) {
        target.to_replace().write(target.queue(), model.colours);
    }

    void play(double time, const Camera& /*camera*/) {
        if (played_.is(time, target_)) return;
        target_.queue().run("deform", kernel::deform_splats, network_.grid(), network_.args(time, target_.to_change()));
        played_.set(time, target_);
    }

private:
    Target& target_;
    DeviceHexplane network_;
    LastPlayed played_;
};

}  // namespace

Hexplane load_hexplane(const fs::path& checkpoint, GeneratorFile& file) {
    const fs::path folder = fs::absolute(checkpoint).parent_path();
    const fs::path settings = find_settings(folder), cloud = folder / "point_cloud.ply";
    const UsedHeads used = with_file_name(settings, [&] { return read_settings(settings, file); });
    Hexplane model{with_file_name(checkpoint, [&] { return read_deformation(checkpoint, used); })};
    VertexTable table = with_file_name(cloud, [&] { return read_canonical(cloud, file); });
    model.colours = std::move(table.colours);

    const std::size_t size = model.raw_size();
    if (table.size() * size > INT32_MAX) throw input_error("this network takes at most {} splats", INT32_MAX / size);
    model.canonical.resize(table.size() * size);
    for_each_index(table.size(), [&](std::size_t i) {
        float* const harmonics = std::copy_n(table.row(i), table.width, &model.canonical[i * size]);
        std::copy_n(harmonics_of(model.colours, i)[0].data(), size - table.width, harmonics);
    });
    return model;
}

GeneratorFile read_hexplane(const fs::path& checkpoint) {
    GeneratorFile file{.format = "4D-GS"};
    file.generator = generator_of<HexplanePlayer>(std::make_shared<const Hexplane>(load_hexplane(checkpoint, file)));
    return file;
}

DeviceHexplane::DeviceHexplane(Queue& queue, const Hexplane& model)
    : canonical_(queue.upload(model.canonical)),
      features_(queue.upload(model.network.features)),
      weights_(queue.upload(model.network.weights)),
      planes_(queue.upload(model.network.planes)),
      layers_(queue.upload(model.network.layers)),
      args_{.canonical = canonical_.ptr(),
            .features = features_.ptr(),
            .weights = weights_.ptr(),
            .planes = planes_.ptr(),
            .layers = layers_.ptr(),
            .corner = to_kernel(model.network.corner),
            .per_length = to_kernel(model.network.per_length),
            .heads = model.network.heads,
            .levels = int(planes_.size()) / kernel::PLANES,
            .quads = model.network.quads,
            .layer_count = int(layers_.size()),
            .count = int(model.colours.size()),
            .per_team = splats_per_team(model.network.rows, queue.device().info()),
            .degree = model.colours.degree,
            .raw_size = model.raw_size()},
      rows_(model.network.rows) {}

Grid DeviceHexplane::grid() const { return {divide_up(args_.count, args_.per_team), rows_ * args_.per_team}; }

// The planes' axes run from -1 to 1, and the trainer gives them the time as it is, so only their later half is used.
kernel::DeformArgs DeviceHexplane::args(double time, kernel::WritableSplats splats) const {
    kernel::DeformArgs args = args_;
    args.splats = splats;
    args.time = float((time + 1) / 2);
    return args;
}

}  // namespace trine::splatting

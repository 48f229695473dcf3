#include "splatting/render/rasteriser.h"

#include "splatting/checks.h"
#include "splatting/render/blend.h"
#include "splatting/render/put_view.h"

TRINE_DECLARE_KERNEL(put_view, PutViewArgs)
TRINE_DECLARE_KERNEL(blend_colour, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth, BlendArgs)

namespace trine::splatting {
namespace {

constexpr std::size_t channels = 4;

void check(const RenderOptions& options) {
    if (options.degree < 0 || options.degree > Splats::highest_degree) {
        throw input_error("degree must be from 0 to {}, and is {}", Splats::highest_degree, options.degree);
    }
    if (!options.background.allFinite()) throw input_error("the background must be finite");
}

/// Depths stay those of the world, whatever the set's scale.
kernel::View view_of(const Placement& placement, const Camera& camera) {
    const Eigen::Matrix3d to_set = placement.rotation.cast<double>().normalized().toRotationMatrix().transpose();
    const Eigen::Vector3d eye = to_set * (camera.position - placement.position).cast<double>() / placement.scale;
    const auto axis = [&](int i, double focal) {
        const Eigen::Vector3f v =
            (focal * placement.scale * to_set * camera.rotation.col(i).cast<double>()).cast<float>();
        return kernel::vec4(v.x(), v.y(), v.z(), float(eye[i]));
    };
    return {axis(0, camera.fx), axis(1, camera.fy), axis(2, 1)};
}

}  // namespace

int Rasteriser::add(const Splats& splats, const Placement& placement) {
    check(placement);
    lister_.reset();
    sets_.emplace_back(queue_, splats);
    placements_.push_back(placement);
    return int(sets_.size()) - 1;
}

void Rasteriser::place(int set, const Placement& placement) {
    if (set < 0 || set >= std::ssize(sets_)) throw input_error("there is no set {} among {}", set, sets_.size());
    check(placement);
    placements_[set] = placement;
}

void Rasteriser::render(const Camera& camera, const RenderOptions& options) {
    check(camera);
    check(options);
    const std::size_t pixels = std::size_t(camera.width) * std::size_t(camera.height);
    pixels_ = 0;
    reserve_image(pixels, options.depth);
    if (!lister_) {
        views_ = {queue_.device(), sets_.size()};
        lister_ = std::make_unique<Lister>(queue_, sets_, 1, most_pairs_);
    }
    for (int set = 0; set < std::ssize(sets_); ++set) {
        queue_.run("put view", kernel::put_view, {1}, {view_of(placements_[set], camera), views_.ptr(), set});
    }
    blend(lister_->list({camera, views_.ptr()}, options), options);
    queue_.start();
    pixels_ = pixels;
    has_depth_ = options.depth;
}

void Rasteriser::finish() { lister_ ? lister_->learn() : queue_.finish(); }

std::size_t Rasteriser::size(Layer layer) const {
    if (pixels_ == 0) throw input_error("nothing has been rendered");
    if (layer == Layer::rgba) return channels * pixels_;
    if (!has_depth_) throw input_error("the latest frame has no depth; render with the option depth");
    return pixels_;
}

void Rasteriser::read(Layer layer, std::span<float> values) {
    if (values.size() != size(layer)) {
        throw input_error("the layer has {} floats, and there is room for {}", size(layer), values.size());
    }
    finish();
    queue_.download(values, buffer(layer));
}

const float* Rasteriser::address(Layer layer) const {
    static_cast<void>(size(layer));
    return buffer(layer).ptr().at;
}

void Rasteriser::reserve_image(std::size_t pixels, bool depth) {
    const auto reserve = [&](Buffer<float>& layer, std::size_t floats) {
        if (layer.size() < floats) layer = {queue_.device(), floats};
    };
    reserve(rgba_, channels * pixels);
    reserve(expected_depth_, depth ? pixels : 1);
    reserve(median_depth_, depth ? pixels : 1);
}

void Rasteriser::blend(const kernel::Listing& listing, const RenderOptions& options) {
    queue_.run("blend", options.depth ? kernel::blend_with_depth : kernel::blend_colour,
               {listing.bins.count * kernel::TEAMS_PER_BIN},
               {.listing = listing,
                .rgba = {reinterpret_cast<kernel::vec4*>(rgba_.ptr().at)},
                .expected_depth = expected_depth_.ptr(),
                .median_depth = median_depth_.ptr(),
                .background = {options.background.x(), options.background.y(), options.background.z()}});
}

const Buffer<float>& Rasteriser::buffer(Layer layer) const {
    return layer == Layer::rgba ? rgba_ : layer == Layer::expected_depth ? expected_depth_ : median_depth_;
}

}  // namespace trine::splatting

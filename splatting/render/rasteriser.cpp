#include "splatting/render/rasteriser.h"

#include "splatting/checks.h"
#include "splatting/render/blend.h"
#include "splatting/render/crop.h"
#include "splatting/render/develop.h"
#include "splatting/render/put_view.h"

TRINE_DECLARE_KERNEL(put_view, PutViewArgs)
TRINE_DECLARE_KERNEL(blend_colour, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth, BlendArgs)
TRINE_DECLARE_KERNEL(blend_overdraw, BlendArgs)
TRINE_DECLARE_KERNEL(crop_splats, CropArgs)
TRINE_DECLARE_KERNEL(develop, DevelopArgs)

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

void Rasteriser::check_set(int set) const {
    if (set < 0 || set >= std::ssize(sets_)) throw input_error("there is no set {} among {}", set, sets_.size());
}

void Rasteriser::place(int set, const Placement& placement) {
    check_set(set);
    check(placement);
    placements_[set] = placement;
}

void Rasteriser::replace(int set, const Splats& splats) {
    check_set(set);
    check(splats);
    uncropped_.erase(set);
    DeviceSplats& own = sets_[set];
    own.antialiased = splats.antialiased;
    if (std::size_t(own.size()) == splats.size() && own.degree == splats.degree) return own.write(queue_, splats);
    lister_.reset();
    own = {queue_, splats};
}

void Rasteriser::crop(int set, const Eigen::AlignedBox3f& box) {
    check_set(set);
    Buffer<kernel::vec4>& spheres = sets_[set].spheres;
    const auto [whole, is_new] = uncropped_.try_emplace(set, queue_.device(), spheres.size());
    if (is_new) queue_.copy(whole->second, spheres);
    const auto corner = [](const Eigen::Vector3f& v) { return kernel::vec3(v.x(), v.y(), v.z()); };
    queue_.run("crop", kernel::crop_splats,
               {(sets_[set].size() + kernel::CROPPED_PER_TEAM - 1) / kernel::CROPPED_PER_TEAM},
               {whole->second.ptr(), spheres.ptr(), corner(box.min()), corner(box.max()), sets_[set].size()});
}

void Rasteriser::render(const Camera& camera, const RenderOptions& options) {
    draw(camera, options, options.depth ? kernel::blend_with_depth : kernel::blend_colour);
}

void Rasteriser::render_overdraw(const Camera& camera, RenderOptions options) {
    options.depth = true;
    draw(camera, options, kernel::blend_overdraw);
}

void Rasteriser::develop(Buffer<std::uint32_t>& pixels, const std::optional<Palette>& palette) {
    const int count = int(size(Layer::rgba) / channels);
    if (pixels.size() != pixels_) pixels = {queue_.device(), pixels_};
    kernel::DevelopArgs args{.rgba = {reinterpret_cast<const kernel::vec4*>(rgba_.ptr().at)},
                             .values = rgba_.ptr(),  // lavapipe loads even where no lane looks
                             .palette = pixels.ptr(),
                             .pixels = pixels.ptr(),
                             .count = count};
    if (palette) {
        args.values = {address(palette->layer)};
        args.palette = palette->colours.ptr();
        args.colours = int(palette->colours.size());
        args.first_log2 = std::log2(palette->first);
        args.last_log2 = std::log2(palette->last);
    }
    queue_.run("develop", kernel::develop, {(count + kernel::DEVELOPED_PER_TEAM - 1) / kernel::DEVELOPED_PER_TEAM},
               args);
}

void Rasteriser::draw(const Camera& camera, const RenderOptions& options, Kernel<kernel::BlendArgs> blend) {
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
    const kernel::Listing listing = lister_->list({camera, views_.ptr()}, options);
    queue_.run("blend", blend, {listing.bins.count * kernel::TEAMS_PER_BIN},
               {.listing = listing,
                .rgba = {reinterpret_cast<kernel::vec4*>(rgba_.ptr().at)},
                .expected_depth = expected_depth_.ptr(),
                .median_depth = median_depth_.ptr(),
                .background = {options.background.x(), options.background.y(), options.background.z()}});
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

float Rasteriser::read(Layer layer, std::size_t index) {
    static_cast<void>(size(layer));
    float value = 0;
    queue_.download({&value, 1}, buffer(layer), index);
    return value;
}

void Rasteriser::reserve_image(std::size_t pixels, bool depth) {
    const auto reserve = [&](Buffer<float>& layer, std::size_t floats) {
        if (layer.size() < floats) layer = {queue_.device(), floats};
    };
    reserve(rgba_, channels * pixels);
    reserve(expected_depth_, depth ? pixels : 1);
    reserve(median_depth_, depth ? pixels : 1);
}

const Buffer<float>& Rasteriser::buffer(Layer layer) const {
    return layer == Layer::rgba ? rgba_ : layer == Layer::expected_depth ? expected_depth_ : median_depth_;
}

}  // namespace trine::splatting

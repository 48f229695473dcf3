#include "splatting/render/rasteriser.h"

#include "foundation/rounding.h"
#include "foundation/stopwatch.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/checks.h"
#include "splatting/origin.h"
#include "splatting/render/output_layers.h"
#include "splatting/render/own_frame.h"
#include "splatting/render/put_view.h"
#include "splatting/render/resolve.h"

TRINE_DECLARE_KERNEL(put_view, PutViewArgs)
TRINE_DECLARE_KERNEL(blend_colour, BlendArgs)
TRINE_DECLARE_KERNEL(blend_colour_fine, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth_fine, BlendArgs)
TRINE_DECLARE_KERNEL(blend_overdraw, BlendArgs)
TRINE_DECLARE_KERNEL(blend_overdraw_fine, BlendArgs)
TRINE_DECLARE_KERNEL(resolve, ResolveArgs)

namespace trine::splatting {
namespace {

constexpr std::size_t channels = 4;

void check(const RenderOptions& options) {
    if (options.degree < 0 || options.degree > Splats::highest_degree) {
        throw input_error("degree must be from 0 to {}, and is {}", Splats::highest_degree, options.degree);
    }
    if (!options.background.allFinite()) throw input_error("the background must be finite");
    check_time(options.time);
    splatting::check(options.budget);
    if (options.gaze) splatting::check(*options.gaze);
}

}  // namespace

int Rasteriser::add(const Splats& splats, const Placement& placement) {
    check(placement);
    auto added = std::make_unique<SplatSet>(queue_);
    added->target.fill_means(splats);
    added->origin = splats.origin;
    added->placement = placing_means(placement, splats.origin);
    sets_.push_back(std::move(added));
    binner_.reset();
    return int(sets_.size()) - 1;
}

SplatSet& Rasteriser::set(int number) {
    if (number < 0 || number >= std::ssize(sets_))
        throw input_error("there is no set {} among {}", number, sets_.size());
    return *sets_[number];
}

void Rasteriser::place(int number, const Placement& placement) {
    SplatSet& moved = set(number);
    check(placement);
    moved.placement = placing_means(placement, moved.origin);
}

void Rasteriser::rank(std::span<const Camera> views, TimeRange times) {
    check_time(times.first);
    check_time(times.last);
    for (const Camera& view : views) check(view);
    for (const auto& ranked : sets_) {
        std::vector<Camera> own;
        for (const Camera& view : views) own.push_back(in_own_frame(ranked->placement, view));
        ranked->rank(own, times);
    }
}

void Rasteriser::render(const Camera& camera, const RenderOptions& options) {
    draw(camera, options,
         options.depth ? BlendKernels{kernel::blend_with_depth, kernel::blend_with_depth_fine}
                       : BlendKernels{kernel::blend_colour, kernel::blend_colour_fine});
}

void Rasteriser::render_overdraw(const Camera& camera, RenderOptions options) {
    options.depth = true;
    draw(camera, options, {kernel::blend_overdraw, kernel::blend_overdraw_fine});
}

void Rasteriser::resolve(Buffer<std::uint32_t>& pixels, const std::optional<Palette>& palette) {
    const int count = int(size(Layer::rgba) / channels);
    if (pixels.size() != pixels_) pixels = {queue_.device(), pixels_};
    kernel::ResolveArgs args{.rgba = {reinterpret_cast<const kernel::vec4*>(rgba_.ptr().at)},
                             .values = rgba_.ptr(),  // must be valid: lavapipe loads even in untaken branches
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
    queue_.run("resolve", kernel::resolve, {divide_up(count, kernel::RESOLVED_PER_TEAM)}, args);
}

void Rasteriser::draw(const Camera& camera, const RenderOptions& options, const BlendKernels& kernels) {
    check(camera);
    check(options);
    Stopwatch watch;
    const std::size_t count = generate(camera, options.time);
    if (needs_ranking(options, count) && rank_new_sets()) {
        watch = {};                      // ranking is no part of the frame's time,
        generate(camera, options.time);  // and it ran the generators for other views
    }
    const double fraction = fraction_for(options.budget);
    filter(camera, fraction, options.gaze);

    reserve_image(camera, options.depth);
    const Tiling tiling = tiling_for(camera, count_of(drawable_));
    const kernel::BinnedSplats binned = bin(camera, tiling, options);
    blend(tiling.fine ? kernels.fine : kernels.coarse, binned, camera, options);

    if (!options.budget.seconds) return;
    finish();
    controller_.update(fraction, watch.seconds(), *options.budget.seconds);
}

std::size_t Rasteriser::generate(const Camera& camera, double time) {
    std::size_t count = 0;
    for (const auto& each : sets_) {
        each->generate(time, in_own_frame(each->placement, camera));
        count += each->target.size();
    }
    return count;
}

bool Rasteriser::rank_new_sets() {
    bool any = false;
    for (const auto& each : sets_) {
        if (each->was_ranked() || each->target.size() == 0) continue;
        each->rank({}, {});
        any = true;
    }
    return any;
}

// Sets that cannot be thinned are drawn whole, so their sizes are first subtracted from a budget's count.
double Rasteriser::fraction_for(Budget budget) const {
    std::size_t ranked = 0;
    for (const auto& each : sets_) {
        if (each->can_thin()) ranked += each->target.size();
        if (!each->can_thin() && budget.count) *budget.count -= std::min(*budget.count, each->target.size());
    }
    return std::min(fraction_of(budget, ranked), budget.seconds ? controller_.fraction() : 1);
}

void Rasteriser::filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze) {
    drawable_.clear();
    double all = 0, kept = 0;
    for (const auto& each : sets_) {
        const int count =
            drawable_.emplace_back(each->filter(in_own_frame(each->placement, camera), fraction, gaze)).count;
        all += count;
        kept += each->can_thin() ? kept_of(fraction, count) : count;
    }
    fraction_ = all > 0 ? kept / all : 1;
}

kernel::BinnedSplats Rasteriser::bin(const Camera& camera, Tiling tiling, const RenderOptions& options) {
    if (const int chunks = chunks_of(drawable_); !binner_ || chunks > binner_->max_chunks()) {
        const int spare = binner_ ? chunks / 4 : 0;  // sets that have grown may grow again
        binner_.reset();
        views_ = {queue_.device(), sets_.size()};
        binner_ = std::make_unique<TileBinner>(queue_, chunks + spare, max_pairs_);
    }
    for (int number = 0; number < std::ssize(sets_); ++number) {
        const Placement& placement = sets_[number]->placement;
        queue_.run("put view", kernel::put_view, {1},
                   {view_of(in_own_frame(placement, camera), placement.scale), views_.ptr(), number});
    }
    return binner_->bin(drawable_, {camera, views_.ptr(), 1, tiling}, options);
}

void Rasteriser::blend(const Kernel<kernel::BlendArgs>& variant, const kernel::BinnedSplats& binned,
                       const Camera& camera, const RenderOptions& options) {
    queue_.run("blend", variant, {binned.bins.count * kernel::TEAMS_PER_BIN},
               {.binned = binned,
                .rays = {binner_->planes().ptr(), intrinsics_of(camera)},
                .rgba = {reinterpret_cast<kernel::vec4*>(rgba_.ptr().at)},
                .expected_depth = expected_depth_.ptr(),
                .median_depth = median_depth_.ptr(),
                .background = to_kernel(options.background)});
    queue_.start();
    pixels_ = std::size_t(binned.width) * std::size_t(binned.height);
    has_depth_ = options.depth;
}

void Rasteriser::finish() { binner_ ? binner_->finish() : queue_.finish(); }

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

void Rasteriser::reserve_image(const Camera& camera, bool depth) {
    const std::size_t pixels = std::size_t(camera.width) * std::size_t(camera.height);
    pixels_ = 0;  // there is no frame until the blend is queued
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

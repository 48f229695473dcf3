#include "splatting/render/rasteriser.h"

#include "foundation/rounding.h"
#include "foundation/stopwatch.h"
#include "splatting/checks.h"
#include "splatting/render/blend.h"
#include "splatting/render/develop.h"
#include "splatting/render/own_frame.h"
#include "splatting/render/put_view.h"

TRINE_DECLARE_KERNEL(put_view, PutViewArgs)
TRINE_DECLARE_KERNEL(blend_colour, BlendArgs)
TRINE_DECLARE_KERNEL(blend_colour_fine, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth_fine, BlendArgs)
TRINE_DECLARE_KERNEL(blend_overdraw, BlendArgs)
TRINE_DECLARE_KERNEL(blend_overdraw_fine, BlendArgs)
TRINE_DECLARE_KERNEL(develop, DevelopArgs)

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
    added->target.fill(splats);
    added->placement = placement;
    sets_.push_back(std::move(added));
    lister_.reset();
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
    moved.placement = placement;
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
         options.depth ? Blend{kernel::blend_with_depth, kernel::blend_with_depth_fine}
                       : Blend{kernel::blend_colour, kernel::blend_colour_fine});
}

void Rasteriser::render_overdraw(const Camera& camera, RenderOptions options) {
    options.depth = true;
    draw(camera, options, {kernel::blend_overdraw, kernel::blend_overdraw_fine});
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
    queue_.run("develop", kernel::develop, {divide_up(count, kernel::DEVELOPED_PER_TEAM)}, args);
}

void Rasteriser::draw(const Camera& camera, const RenderOptions& options, const Blend& blend) {
    check(camera);
    check(options);
    Stopwatch watch;
    const std::size_t count = generate(camera, options.time);
    if (needs_ranking(options, count) && rank_new_sets()) {
        watch = {};
        generate(camera, options.time);
    }
    const double fraction = std::min(fraction_for(options.budget), options.budget.seconds ? pacer_.fraction() : 1);
    filter(camera, fraction, options.gaze);
    const std::size_t pixels = std::size_t(camera.width) * std::size_t(camera.height);
    pixels_ = 0;
    reserve_image(pixels, options.depth);
    const Tiling tiling = tiling_for(camera, count_of(shown_));
    const kernel::Listing listing = list(camera, tiling, options);
    queue_.run("blend", tiling.fine ? blend.fine : blend.coarse, {listing.bins.count * kernel::TEAMS_PER_BIN},
               {.listing = listing,
                .rgba = {reinterpret_cast<kernel::vec4*>(rgba_.ptr().at)},
                .expected_depth = expected_depth_.ptr(),
                .median_depth = median_depth_.ptr(),
                .background = {options.background.x(), options.background.y(), options.background.z()}});
    queue_.start();
    pixels_ = pixels;
    has_depth_ = options.depth;
    if (!options.budget.seconds) return;
    finish();
    pacer_.learn(fraction, watch.seconds(), *options.budget.seconds);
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

// Sets that are drawn whole take their part of a count first.
double Rasteriser::fraction_for(Budget budget) const {
    std::size_t ranked = 0;
    for (const auto& each : sets_) {
        if (each->can_thin()) ranked += each->target.size();
        if (!each->can_thin() && budget.count) *budget.count -= std::min(*budget.count, each->target.size());
    }
    return fraction_of(budget, ranked);
}

void Rasteriser::filter(const Camera& camera, double fraction, const std::optional<Gaze>& gaze) {
    shown_.clear();
    double all = 0, kept = 0;
    for (const auto& each : sets_) {
        const int count =
            shown_.emplace_back(each->filter(in_own_frame(each->placement, camera), fraction, gaze)).count;
        all += count;
        kept += each->can_thin() ? kept_of(fraction, count) : count;
    }
    fraction_ = all > 0 ? kept / all : 1;
}

kernel::Listing Rasteriser::list(const Camera& camera, Tiling tiling, const RenderOptions& options) {
    if (const int chunks = chunks_of(shown_); !lister_ || chunks > lister_->most_chunks()) {
        const int spare = lister_ ? chunks / 4 : 0;  // sets that have grown may grow again
        lister_.reset();
        views_ = {queue_.device(), sets_.size()};
        lister_ = std::make_unique<Lister>(queue_, chunks + spare, most_pairs_);
    }
    for (int number = 0; number < std::ssize(sets_); ++number) {
        const Placement& placement = sets_[number]->placement;
        queue_.run("put view", kernel::put_view, {1},
                   {view_of(in_own_frame(placement, camera), placement.scale), views_.ptr(), number});
    }
    return lister_->list(shown_, {camera, views_.ptr(), 1, tiling}, options);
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

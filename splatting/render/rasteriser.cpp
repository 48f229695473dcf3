#include "splatting/render/rasteriser.h"

#include "splatting/checks.h"

TRINE_DECLARE_KERNEL(blend_colour, BlendArgs)
TRINE_DECLARE_KERNEL(blend_with_depth, BlendArgs)

namespace trine::splatting {
namespace {

constexpr std::size_t channels = 4;

// There is room for every splat in a few bins, and for many that fill the screen, before any frame shows the need.
constexpr std::uint64_t usual_pairs_per_splat = 2, usual_pairs_per_bin = 256;
constexpr std::uint64_t headroom = 2;
constexpr std::uint64_t memory_per_pair = 128;  // a pair takes 16 bytes, so all take at most an eighth of the device

void check(const RenderOptions& options) {
    if (options.degree < 0 || options.degree > Splats::highest_degree) {
        throw input_error("degree must be from 0 to {}, and is {}", Splats::highest_degree, options.degree);
    }
    if (!options.background.allFinite()) throw input_error("the background must be finite");
}

}  // namespace

Rasteriser::Rasteriser(Queue& queue, std::size_t most_pairs)
    : queue_(queue), most_pairs_(std::min(most_pairs, queue.device().info().memory_bytes / memory_per_pair)) {}

int Rasteriser::add(const Splats& splats, const Placement& placement) {
    check(placement);
    sets_.push_back({{queue_, splats}, placement});
    work_.reset();
    return int(sets_.size()) - 1;
}

void Rasteriser::place(int set, const Placement& placement) {
    if (set < 0 || set >= std::ssize(sets_)) throw input_error("there is no set {} among {}", set, sets_.size());
    check(placement);
    sets_[set].placement = placement;
}

void Rasteriser::render(const Camera& camera, const RenderOptions& options) {
    check(camera);
    check(options);
    const std::size_t pixels = std::size_t(camera.width) * std::size_t(camera.height);
    const Bins bins(camera);
    pixels_ = 0;
    reserve_image(pixels, options.depth);
    if (!work_) work_ = std::make_unique<Workspace>(queue_, sets_);

    work_->order.find(queue_, sets_, camera, options);
    work_->lists.count(queue_, work_->order);
    reserve_pairs(bins);
    blend(work_->lists.list(queue_, work_->order, bins), camera, options);
    queue_.start();
    pixels_ = pixels;
    has_depth_ = options.depth;
}

void Rasteriser::finish() {
    if (!work_ || pixels_ == 0) return queue_.finish();
    pairs_needed_ = work_->lists.pairs_needed(queue_);
}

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

// A frame that follows a like one goes by what the host last learnt. Only the CPU has nothing to wait for.
void Rasteriser::reserve_pairs(Bins bins) {
    const bool unlike = bins.count > work_->most_bins;
    if (unlike || queue_.device().info().backend == Backend::cpu) pairs_needed_ = work_->lists.pairs_needed(queue_);
    if (!unlike && pairs_needed_ <= pair_capacity()) return;

    const std::uint64_t usual = usual_pairs_per_splat * work_->order.boxes().size() + usual_pairs_per_bin * bins.count;
    work_->lists.reserve(queue_.device(), std::min(std::max(headroom * pairs_needed_, usual), most_pairs_));
    work_->most_bins = std::max(work_->most_bins, bins.count);
}

void Rasteriser::blend(kernel::BlendArgs args, const Camera& camera, const RenderOptions& options) {
    args.rgba = {reinterpret_cast<kernel::vec4*>(rgba_.ptr().at)};
    args.expected_depth = expected_depth_.ptr();
    args.median_depth = median_depth_.ptr();
    args.background = {options.background.x(), options.background.y(), options.background.z()};
    args.width = camera.width;
    args.height = camera.height;
    queue_.run("blend", options.depth ? kernel::blend_with_depth : kernel::blend_colour,
               {args.bin_count * kernel::TEAMS_PER_BIN}, args);
}

const Buffer<float>& Rasteriser::buffer(Layer layer) const {
    return layer == Layer::rgba ? rgba_ : layer == Layer::expected_depth ? expected_depth_ : median_depth_;
}

}  // namespace trine::splatting

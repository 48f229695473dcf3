#include "splatting/training/batch_renderer.h"

#include "compute/all_to_all.h"

namespace trine::splatting {
namespace {

template <class T>
std::vector<T> download_first(Queue& queue, const Buffer<T>& buffer, std::size_t count) {
    std::vector<T> values(count);
    queue.download(values, buffer);
    return values;
}

template <class Sums>
kernel::Ptr<kernel::int64> first_sum(const Buffer<Sums>& sums, std::size_t slot = 0) {
    return {reinterpret_cast<kernel::int64*>(sums.ptr().at + slot)};
}

}  // namespace

BatchRenderer::BatchRenderer(Queue& queue, Ranks& ranks, std::vector<Camera> cameras, int chunks, int views,
                             std::size_t max_pixels)
    : queue_(queue),
      ranks_(ranks),
      cameras_(std::move(cameras)),
      views_(views),
      own_slots_(ranks.block_of(chunks).times(kernel::CHUNK)),
      rasteriser_(queue, chunks, max_pixels),
      rgba_(queue.device(), max_pixels),
      gradient_(queue.device(), max_pixels),
      records_(queue.device(), views * own_slots_.count),
      sums_(queue.device(), records_.size()),
      blend_sums_(queue.device(), ranks.size() > 1 ? std::size_t(chunks) * kernel::CHUNK : 0) {
    std::vector<kernel::PosedCamera> posed;
    for (const Camera& camera : cameras_)
        posed.push_back(posed_camera(camera, float(1 / (3.0 * camera.width * camera.height * views))));
    posed_cameras_ = queue.upload(posed);
    queue.zero(sums_);
}

std::size_t BatchRenderer::bytes_for(int chunks, int own_chunks, int views, std::size_t max_pixels) {
    const std::size_t own = std::size_t(views) * own_chunks * (sizeof(int) + sizeof(Sums));
    const std::size_t blended = own_chunks < chunks ? chunks * sizeof(Sums) : 0;
    return (own + blended) * kernel::CHUNK + 2 * sizeof(kernel::vec4) * max_pixels +
           DifferentiableRasteriser::bytes_for(chunks, max_pixels);
}

void BatchRenderer::render(const kernel::ParameterSet& set, std::span<const int> photos, Pass pass,
                           const Compare& compare) {
    TRINE_ASSERT(std::ssize(photos) <= views_);
    for (int view = 0; view < std::ssize(photos); view += ranks_.size()) {
        if (ranks_.size() > 1) {
            render_round(set, photos, view, pass, compare);
            continue;
        }
        project(set, photos[view], view);
        rasteriser_.blend(cameras_[photos[view]], rgba());
        compare(view);
        if (pass == Pass::forward_and_backward)
            rasteriser_.backward(gradient(), first_sum(sums_, view * own_slots_.count));
    }
}

kernel::ViewRecords BatchRenderer::records(kernel::Ptr<const int> photos) const {
    return {.cameras = posed_cameras_.ptr(),
            .photos = photos,
            .records = records_.ptr(),
            .sums = first_sum(sums_),
            .count = views_};
}

void BatchRenderer::project(const kernel::ParameterSet& set, int photo, int view) {
    rasteriser_.project(set, {posed_cameras_.ptr().at + photo}, {records_.ptr().at + view * own_slots_.count});
}

void BatchRenderer::render_round(const kernel::ParameterSet& set, std::span<const int> photos, int first_view,
                                 Pass pass, const Compare& compare) {
    const int busy_ranks = std::min(ranks_.size(), int(photos.size()) - first_view);
    Footprints sent(ranks_.size());
    for (int rank = 0; rank < busy_ranks; ++rank) {
        project(set, photos[first_view + rank], first_view + rank);
        sent[rank] = download_footprints();
    }
    const Footprints received = all_to_all(ranks_, sent);

    const bool is_busy = ranks_.rank() < busy_ranks;
    if (is_busy) {
        upload_footprints(received);
        rasteriser_.blend(cameras_[photos[first_view + ranks_.rank()]], rgba());
        compare(first_view + ranks_.rank());
    }
    if (pass == Pass::forward) return;
    const auto sums =
        all_to_all(ranks_, is_busy ? differentiate(received) : std::vector<std::vector<Sums>>(ranks_.size()));
    for (int rank = 0; rank < busy_ranks; ++rank) upload_sums(first_view + rank, sent[rank], sums[rank]);
}

std::vector<BatchRenderer::Footprint> BatchRenderer::download_footprints() {
    const ProjectedSplats& projected = rasteriser_.projected();
    const auto sizes = download_first(queue_, projected.chunk_sizes, own_slots_.count / kernel::CHUNK);
    const auto packed = download_first(queue_, projected.footprints, own_slots_.count);
    const auto colours = download_first(queue_, rasteriser_.colours(), own_slots_.count);
    const auto rects = download_first(queue_, projected.rects, own_slots_.count);
    std::vector<Footprint> visible;
    for (std::size_t slot = 0; slot < own_slots_.count; ++slot) {
        if (slot % kernel::CHUNK < sizes[slot / kernel::CHUNK])
            visible.push_back({packed[slot], colours[slot], rects[slot], std::uint32_t(own_slots_.first + slot)});
    }
    return visible;
}

void BatchRenderer::upload_footprints(const Footprints& received) {
    ProjectedSplats& projected = rasteriser_.projected();
    const std::size_t slots = projected.rects.size();
    std::vector<kernel::PackedFootprint> packed(slots);
    std::vector<kernel::vec4> colours(slots);
    std::vector<std::uint32_t> rects(slots), depth_keys(slots), sizes(slots / kernel::CHUNK);
    for (const std::vector<Footprint>& of_rank : received) {
        for (const Footprint& footprint : of_rank) {
            packed[footprint.slot] = footprint.packed;
            colours[footprint.slot] = footprint.colour;
            rects[footprint.slot] = footprint.rect;
            depth_keys[footprint.slot] = footprint.packed.rest.w;
            ++sizes[footprint.slot / kernel::CHUNK];
        }
    }
    queue_.upload(projected.footprints, packed);
    queue_.upload(rasteriser_.colours(), colours);
    queue_.upload(projected.rects, rects);
    queue_.upload(projected.depth_keys, depth_keys);
    queue_.upload(projected.chunk_sizes, sizes);
}

std::vector<std::vector<BatchRenderer::Sums>> BatchRenderer::differentiate(const Footprints& received) {
    queue_.zero(blend_sums_);
    rasteriser_.backward(gradient(), first_sum(blend_sums_));
    const std::vector<Sums> all = queue_.download(blend_sums_);
    std::vector<std::vector<Sums>> replies(received.size());
    for (std::size_t rank = 0; rank < received.size(); ++rank) {
        for (const Footprint& footprint : received[rank]) replies[rank].push_back(all[footprint.slot]);
    }
    return replies;
}

void BatchRenderer::upload_sums(int view, std::span<const Footprint> sent, std::span<const Sums> sums) {
    TRINE_ASSERT(sent.size() == sums.size());
    std::vector<Sums> own(own_slots_.count);
    for (std::size_t i = 0; i < sent.size(); ++i) own[sent[i].slot - own_slots_.first] = sums[i];
    queue_.upload(sums_, own, view * own_slots_.count);
}

}  // namespace trine::splatting

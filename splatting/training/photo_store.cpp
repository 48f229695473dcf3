#include "splatting/training/photo_store.h"

namespace trine::splatting {

// Photos share slabs, since Vulkan limits the number of allocations. If another process has taken the room for a slab,
// the rest are streamed too.
PhotoStore::PhotoStore(Queue& queue, std::span<const Photo> photos, std::size_t max_resident_bytes)
    : queue_(queue), photos_(photos) {
    constexpr std::size_t slab_pixels = std::size_t{1} << 26;
    const auto size_of = [](const Photo& photo) { return photo.pixels.size(); };
    staging_ = {queue.device(), size_of(*std::ranges::max_element(photos, {}, size_of))};

    for (std::size_t room = max_resident_bytes / sizeof(std::uint32_t); streamed() > 0;) {
        std::size_t end = resident_.size(), pixels = 0;
        while (end < photos.size() && pixels + size_of(photos[end]) <= std::min(room, slab_pixels))
            pixels += size_of(photos[end++]);
        if (pixels == 0) return;
        try {
            slabs_.emplace_back(queue.device(), pixels);
        } catch (const Error&) {
            return;
        }
        room -= pixels;
        for (std::size_t first = 0; resident_.size() < end; first += size_of(photos[resident_.size() - 1])) {
            queue.upload(slabs_.back(), photos[resident_.size()].pixels, first);
            resident_.push_back({slabs_.back().ptr().at + first});
        }
    }
}

kernel::Ptr<const std::uint32_t> PhotoStore::pixels(int photo) {
    if (photo < std::ssize(resident_)) return resident_[photo];
    queue_.upload(staging_, photos_[photo].pixels);
    return staging_.ptr();
}

}  // namespace trine::splatting

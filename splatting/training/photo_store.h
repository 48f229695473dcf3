// A data set's pixels, for the kernels. They stay on the device as far as there is room, and the rest are streamed.
#pragma once

#include "compute/queue.h"
#include "trine/dataset.h"

namespace trine::splatting {

class PhotoStore {
public:
    /// The photos must outlive it.
    PhotoStore(Queue& queue, std::span<const Photo> photos, std::size_t max_resident_bytes);

    /// For a streamed photo this uploads and waits, and the result lasts until the next call.
    [[nodiscard]] kernel::Ptr<const std::uint32_t> pixels(int photo);
    [[nodiscard]] int streamed() const { return int(photos_.size() - resident_.size()); }

private:
    Queue& queue_;
    std::span<const Photo> photos_;
    Buffer<std::uint32_t> staging_;
    std::vector<Buffer<std::uint32_t>> slabs_;
    std::vector<kernel::Ptr<const std::uint32_t>> resident_;  // the first photos
};

}  // namespace trine::splatting

// One set of splats on a device.
#pragma once

#include "compute/queue.h"
#include "foundation/rounding.h"
#include "splatting/render/stored.h"
#include "trine/splats.h"

namespace trine::splatting {

/// What a frame reads of a set. Its parts may belong to filters.
struct ShownSplats {
    kernel::StoredSplats stored{};
    int count = 0, degree = 0;
    bool antialiased = false;
};

/// For a kernel that loops with FOR_OWN_SPLATS.
inline Grid grid_for(int splats) { return {divide_up(splats, kernel::FILLED_PER_TEAM)}; }

/// Room for at least so many. What it held is lost if it grows.
template <class T>
void make_room(Device& device, Buffer<T>& buffer, std::size_t size) {
    if (buffer.size() < std::max<std::size_t>(size, 1)) buffer = {device, std::max<std::size_t>(size, 1)};
}

class DeviceSplats {
public:
    explicit DeviceSplats(Queue& queue) { resize(queue, 0, 0); }
    DeviceSplats(Queue& queue, const Splats& splats) { write(queue, splats); }

    /// These three allocate only for more than it has held. After the first, the values are not set.
    void resize(Queue& queue, std::size_t count, int degree, bool antialiased = false);
    /// Packs and uploads a little at a time. A splat with a value that is not finite is stored, and never seen.
    void write(Queue& queue, const Splats& splats);
    void copy(Queue& queue, const DeviceSplats& other);

    /// A hidden splat comes back with no opacity.
    [[nodiscard]] Splats read(Queue& queue) const;

    [[nodiscard]] int size() const { return count_; }
    [[nodiscard]] int degree() const { return degree_; }
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] ShownSplats shown() const;
    [[nodiscard]] kernel::FilledSplats to_fill() {
        return {spheres_.ptr(), shapes_.ptr(), bases_.ptr(), harmonics_.ptr()};
    }

private:
    [[nodiscard]] std::size_t higher_blocks() const { return kernel::harmonic_blocks(degree_) - 1; }

    Buffer<kernel::vec4> spheres_;
    Buffer<kernel::uvec4> shapes_, bases_, harmonics_;
    int count_ = 0, degree_ = 0;
    bool antialiased_ = false;
};

}  // namespace trine::splatting

// One set of splats on a device, in the layout of packed_splats.h.
#pragma once

#include "compute/queue.h"
#include "foundation/rounding.h"
#include "splatting/render/packed_splats.h"
#include "trine/splats.h"

namespace trine::splatting {

/// What a frame reads of a set. It owns nothing, and some arrays may be a budget's or a crop box's altered copies.
struct DrawableSplats {
    kernel::PackedSplats arrays{};
    int count = 0, degree = 0;
    bool antialiased = false;
};

/// For a kernel that loops with FOR_TEAM_SPLATS.
inline Grid grid_for(int splats) { return {divide_up(splats, kernel::SPLATS_PER_TEAM)}; }

/// Grows the buffer to at least `size` elements. Its contents are lost if it grows.
template <class T>
void make_room(Device& device, Buffer<T>& buffer, std::size_t size) {
    if (buffer.size() < std::max<std::size_t>(size, 1)) buffer = {device, std::max<std::size_t>(size, 1)};
}

class DeviceSplats {
public:
    explicit DeviceSplats(Queue& queue) { resize(queue, 0, 0); }
    DeviceSplats(Queue& queue, const Splats& splats) { write(queue, splats); }

    /// `resize`, `write` and `copy` allocate only to grow. `resize` leaves the values unset.
    void resize(Queue& queue, std::size_t count, int degree, bool antialiased = false);
    /// Packs and uploads in pieces. Opacities are clamped to [0, 1], and then a splat with a value that is not finite
    /// is stored as hidden.
    void write(Queue& queue, const Splats& splats);
    void copy(Queue& queue, const DeviceSplats& other);

    /// A hidden splat comes back with an opacity of 0.
    [[nodiscard]] Splats read(Queue& queue) const;

    [[nodiscard]] int size() const { return count_; }
    [[nodiscard]] int degree() const { return degree_; }
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] DrawableSplats drawable() const;
    [[nodiscard]] kernel::WritableSplats writable() {
        return {spheres_.ptr(), shapes_.ptr(), sh_first_.ptr(), sh_rest_.ptr()};
    }

private:
    [[nodiscard]] std::size_t rest_blocks() const { return kernel::sh_blocks(degree_) - 1; }

    Buffer<kernel::vec4> spheres_;
    Buffer<kernel::uvec4> shapes_, sh_first_, sh_rest_;
    int count_ = 0, degree_ = 0;
    bool antialiased_ = false;
};

}  // namespace trine::splatting

// One writer for each format. Each is given valid splats, and says what the format could not keep, rounding aside.
#pragma once

#include "splatting/arrays.h"
#include "splatting/formats/bytes.h"

namespace trine::splatting {

using Losses = std::vector<std::string>;

Losses write_ply(const Splats& splats, const Sink& sink);
/// The same, with one more comment in its header.
void write_commented_ply(const Splats& splats, std::string_view comment, const Sink& sink);
Losses write_compressed_ply(const Splats& splats, const Sink& sink);
Losses write_dot_splat(const Splats& splats, const Sink& sink);
Losses write_spz(const Splats& splats, const Sink& sink);
Losses write_sog(const Splats& splats, const Sink& sink);
Losses write_glb(const Splats& splats, const Sink& sink);
Losses write_gltf(const Splats& splats, const Sink& sink);

/// The place in a record where the next value goes.
struct Record {
    std::uint8_t* next;

    template <class T>
    Record& operator<<(const T& value) {
        std::memcpy(next, static_cast<const void*>(&value), sizeof(T));
        next += sizeof(T);
        return *this;
    }
};

/// Has `fill` make each of `count` records of `size` bytes, from any thread, and sends them in order.
void write_records(const Sink& sink, std::size_t count, std::size_t size,
                   const std::function<void(std::size_t, Record)>& fill);

/// Adds "`what`, in 12 of 1000 splats", unless `suffers` holds for none.
void note_loss(Losses& losses, const Splats& splats, std::string_view what,
               const std::function<bool(std::size_t)>& suffers);

void note_clipped_harmonics(Losses& losses, const Splats& splats, float range);
void note_lost_flag(Losses& losses, const Splats& splats);

}  // namespace trine::splatting

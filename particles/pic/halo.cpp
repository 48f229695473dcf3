#include "particles/pic/halo.h"

#include <climits>

#include "particles/pic/kernels/halo.h"

TRINE_DECLARE_KERNEL(halo, HaloArgs)

namespace trine::particles {

void Halo::refresh(const GridVector& field) {
    static constexpr std::array own{inner}, beyond{outer};
    trade(field, {own, own}, kernel::UNPACK_HALO, {beyond, beyond});
}

void Halo::add_up(const GridVector& sums) {
    static constexpr std::array lower{outer, inner}, upper{inner, outer};
    trade(sums, {lower, upper}, kernel::ADD_HALO, {lower, upper});
}

void Halo::clear(const GridVector& sums) {
    domain_.for_planes(width_, [&](Range planes) { launch(kernel::CLEAR_HALO, sums, planes, 0); });
}

Range Halo::planes_of(Side side, Band band) const {
    const std::size_t all = domain_.plane_count(), width = width_;
    const std::size_t border = side == lower_side ? domain_.planes().first : domain_.planes().end();
    const bool above = (side == lower_side) == (band == inner);
    return {(above ? border : border + all - width) % all, width};
}

void Halo::trade(const GridVector& vector, const Bands& sent, int action, const Bands& received) {
    const std::size_t each = sent[0].size() * 3 * width_ * (vector.size / domain_.plane_count());
    if (each > INT_MAX) throw make_error("the planes between slabs are too large; put the grid's longest axis last");
    if (messages_.size() != 2 * each) {
        messages_ = {queue_.device(), 2 * each};
        queue_.zero(messages_);
        going_.resize(2 * each);
        coming_.resize(2 * each);
    }
    move_bands(kernel::PACK_HALO, vector, sent);
    queue_.download(going_, messages_);
    for (const Side to : sides) {
        const auto from = Side(1 - to);
        domain_.ranks().exchange(domain_.neighbour(to), std::as_bytes(std::span(going_).subspan(to * each, each)),
                                 domain_.neighbour(from),
                                 std::as_writable_bytes(std::span(coming_).subspan(from * each, each)));
    }
    queue_.upload(messages_, coming_);
    move_bands(action, vector, received);
}

void Halo::move_bands(int action, const GridVector& vector, const Bands& bands) {
    const std::size_t count = bands[0].size(), band_words = messages_.size() / (2 * count);
    for (const Side side : sides) {
        for (std::size_t i = 0; i < count && domain_.neighbour(side) != Ranks::nobody; ++i)
            launch(action, vector, planes_of(side, bands[side][i]), (side * count + i) * band_words);
    }
}

void Halo::launch(int action, const GridVector& vector, Range planes, std::size_t first_word) {
    const Range words = planes.times(vector.size / domain_.plane_count());
    kernel::HaloArgs args{.action = action, .items = int(action == kernel::ADD_HALO ? words.count / 2 : words.count)};
    for (int c = 0; c < 3; ++c) {
        args.words[c] = {vector.words[c] + words.first};
        args.sums[c] = {reinterpret_cast<kernel::int64*>(args.words[c].at)};
    }
    args.message =
        action == kernel::CLEAR_HALO ? args.words[0] : kernel::Ptr<kernel::uint>{messages_.ptr().at + first_word};
    args.message_sums = {reinterpret_cast<kernel::int64*>(args.message.at)};
    queue_.run("halo", kernel::halo, {(args.items - 1) / kernel::HALO_ITEMS_PER_TEAM + 1}, args);
}

}  // namespace trine::particles

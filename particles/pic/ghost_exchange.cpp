#include "particles/pic/ghost_exchange.h"

#include <climits>

#include "foundation/assert.h"
#include "particles/pic/kernels/ghost_exchange.h"

TRINE_DECLARE_KERNEL(ghost_exchange, GhostExchangeArgs)

namespace trine::particles {

void GhostExchange::fill(const GridVector& field) {
    static constexpr std::array edges{edge}, ghosts{ghost};
    exchange(field, {edges, edges}, kernel::UNPACK_GHOSTS, {ghosts, ghosts});
}

void GhostExchange::add_up(const GridVector& sums) {
    static constexpr std::array lower{ghost, edge}, upper{edge, ghost};
    exchange(sums, {lower, upper}, kernel::ADD_GHOSTS, {lower, upper});
}

void GhostExchange::clear(const GridVector& sums) {
    domain_.for_planes(width_, [&](Range planes) { launch(kernel::CLEAR_GHOSTS, sums, planes, 0); });
}

Range GhostExchange::planes_of(Side side, Band band) const {
    const std::size_t all = domain_.plane_count(), width = width_;
    const std::size_t border = side == lower_side ? domain_.planes().first : domain_.planes().end();
    const bool above = (side == lower_side) == (band == edge);
    return {(above ? border : border + all - width) % all, width};
}

void GhostExchange::exchange(const GridVector& vector, const Bands& sent, int action, const Bands& received) {
    TRINE_ASSERT(domain_.has_slabs() && domain_.planes().count >= std::size_t(width_));
    const std::size_t each = sent[0].size() * 3 * width_ * (vector.size / domain_.plane_count());
    if (each > INT_MAX) throw make_error("the planes between slabs are too large; put the grid's longest axis last");
    if (messages_.size() != 2 * each) {
        messages_ = {queue_.device(), 2 * each};
        queue_.zero(messages_);
        sent_.resize(2 * each);
        received_.resize(2 * each);
    }
    move_bands(kernel::PACK_GHOSTS, vector, sent);
    queue_.download(sent_, messages_);
    for (const Side to : sides) {
        const auto from = Side(1 - to);
        domain_.ranks().exchange(domain_.neighbour(to), std::as_bytes(std::span(sent_).subspan(to * each, each)),
                                 domain_.neighbour(from),
                                 std::as_writable_bytes(std::span(received_).subspan(from * each, each)));
    }
    queue_.upload(messages_, received_);
    move_bands(action, vector, received);
}

void GhostExchange::move_bands(int action, const GridVector& vector, const Bands& bands) {
    const std::size_t count = bands[0].size(), band_words = messages_.size() / (2 * count);
    for (const Side side : sides) {
        for (std::size_t i = 0; i < count && domain_.neighbour(side) != Ranks::no_rank; ++i)
            launch(action, vector, planes_of(side, bands[side][i]), (side * count + i) * band_words);
    }
}

void GhostExchange::launch(int action, const GridVector& vector, Range planes, std::size_t first_word) {
    const Range words = planes.times(vector.size / domain_.plane_count());
    kernel::GhostExchangeArgs args{.action = action,
                                   .items = int(action == kernel::ADD_GHOSTS ? words.count / 2 : words.count)};
    for (int c = 0; c < 3; ++c) {
        args.words[c] = {vector.words[c] + words.first};
        args.sums[c] = {reinterpret_cast<kernel::int64*>(args.words[c].at)};
    }
    args.message =
        action == kernel::CLEAR_GHOSTS ? args.words[0] : kernel::Ptr<kernel::uint>{messages_.ptr().at + first_word};
    args.message_sums = {reinterpret_cast<kernel::int64*>(args.message.at)};
    queue_.run("ghost cells", kernel::ghost_exchange, {(args.items - 1) / kernel::GHOST_ITEMS_PER_TEAM + 1}, args);
}

}  // namespace trine::particles

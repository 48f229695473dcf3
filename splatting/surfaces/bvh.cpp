#include "splatting/surfaces/bvh.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace trine::splatting {
namespace {

using Box = Eigen::AlignedBox3f;

constexpr int bin_count = 16;

struct Bin {
    Box box;
    int count = 0;

    void add(const Bin& other) {
        box.extend(other.box);
        count += other.count;
    }

    /// The chance that a ray enters goes with the area.
    [[nodiscard]] float cost() const {
        const Eigen::Vector3f sides = box.sizes();
        return count == 0 ? INFINITY
                          : float(count) * (sides.x() * sides.y() + sides.y() * sides.z() + sides.z() * sides.x());
    }
};

/// Reorders the items, and returns how many are in the first part.
std::size_t split(std::span<int> order, std::span<const Box> items, bool evenly) {
    Box centres;
    for (const int item : order) centres.extend(items[item].center());
    const auto bin_of = [&](int item, int axis) {
        const float place = bin_count * (items[item].center()[axis] - centres.min()[axis]) / centres.sizes()[axis];
        return place > 0 ? int(std::min(place, bin_count - 1.0f)) : 0;
    };

    float least_cost = INFINITY;
    int best_axis = 0, best_bin = 0;
    for (int axis = 0; axis < 3 && !evenly; ++axis) {
        std::array<Bin, bin_count> bins;
        for (const int item : order) bins[bin_of(item, axis)].add({items[item], 1});
        std::array<Bin, bin_count> above = bins;
        for (int b = bin_count - 2; b > 0; --b) above[b].add(above[b + 1]);
        Bin below;
        for (int b = 1; b < bin_count; ++b) {
            below.add(bins[b - 1]);
            const float cost = below.cost() + above[b].cost();
            if (cost < least_cost) std::tie(least_cost, best_axis, best_bin) = std::tuple(cost, axis, b);
        }
    }
    if (best_bin > 0) {
        const auto is_below = [&](int item) { return bin_of(item, best_axis) < best_bin; };
        return std::partition(order.begin(), order.end(), is_below) - order.begin();
    }
    centres.sizes().maxCoeff(&best_axis);
    const auto middle = order.begin() + std::ssize(order) / 2;
    std::ranges::nth_element(order, middle, {}, [&](int item) { return items[item].center()[best_axis]; });
    return order.size() / 2;
}

kernel::uvec4 bits_of(const Eigen::Vector3f& corner, int link) {
    const auto bits = [&](int i) { return std::bit_cast<std::uint32_t>(corner[i]); };
    return {bits(0), bits(1), bits(2), std::uint32_t(link)};
}

}  // namespace

Bvh build_bvh(std::span<const Box> items, const BvhOptions& options) {
    Bvh bvh{.order = std::vector<int>(items.size())};
    std::iota(bvh.order.begin(), bvh.order.end(), 0);

    std::vector<std::span<int>> branches;  // each becomes the next two boxes
    const auto link_to = [&](std::span<int> part) {
        if (std::ssize(part) <= options.leaf_size) {
            return kernel::leaf_link(options.first_item + int(part.data() - bvh.order.data()), int(part.size()));
        }
        branches.push_back(part);
        return options.first_box + 2 * (int(branches.size()) - 1);
    };
    bvh.root = link_to(bvh.order);

    for (std::size_t done = 0; done < branches.size(); bvh.level_starts.push_back(int(bvh.boxes.size()))) {
        for (const std::size_t level_end = branches.size(); done < level_end; ++done) {
            const std::span<int> whole = branches[done];
            const bool nearly_too_deep = bvh.level_starts.size() + std::bit_width(whole.size()) >= kernel::DEEPEST;
            const std::size_t first_size = split(whole, items, nearly_too_deep);
            for (const std::span<int> part : {whole.first(first_size), whole.subspan(first_size)}) {
                Box box;
                for (const int item : part) box.extend(items[item]);
                bvh.boxes.push_back({bits_of(box.min(), link_to(part)), bits_of(box.max(), 0)});
            }
        }
    }
    return bvh;
}

}  // namespace trine::splatting

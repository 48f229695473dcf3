#include "compute/bvh.h"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <numeric>
#include <tuple>

#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine {
namespace {

constexpr int sah_bins = 16;

struct SahBin {
    Aabb box;
    int count = 0;

    void add(const SahBin& other) {
        box.extend(other.box);
        count += other.count;
    }

    /// The chance that a ray enters a box is in proportion to its area.
    [[nodiscard]] float cost() const {
        const kernel::vec3 sides = box.sides();
        return count == 0 ? INFINITY : float(count) * (sides.x * sides.y + sides.y * sides.z + sides.z * sides.x);
    }
};

/// Partitions `primitives` at the plane of least cost, and returns how many lie below it. If `at_median` is set, or no
/// plane separates their centres, it halves them along the longest axis.
std::size_t split_primitives(std::span<int> primitives, std::span<const Aabb> bounds, bool at_median) {
    Aabb centres;
    for (const int i : primitives) centres.extend(bounds[i].centre());
    const kernel::vec3 extent = centres.sides();
    const auto bin_of = [&](int i, int axis) {
        const float place = sah_bins * (bounds[i].centre()[axis] - centres.low[axis]) / extent[axis];
        return place > 0 ? int(std::min(place, sah_bins - 1.0f)) : 0;
    };

    float min_cost = INFINITY;
    int best_axis = 0, best_bin = 0;
    for (int axis = 0; axis < 3 && !at_median; ++axis) {
        std::array<SahBin, sah_bins> bins;
        for (const int i : primitives) bins[bin_of(i, axis)].add({bounds[i], 1});
        std::array<SahBin, sah_bins> above = bins;
        for (int b = sah_bins - 2; b > 0; --b) above[b].add(above[b + 1]);
        SahBin below;
        for (int b = 1; b < sah_bins; ++b) {
            below.add(bins[b - 1]);
            const float cost = below.cost() + above[b].cost();
            if (cost < min_cost) std::tie(min_cost, best_axis, best_bin) = std::tuple(cost, axis, b);
        }
    }
    if (best_bin > 0) {
        const auto is_below = [&](int i) { return bin_of(i, best_axis) < best_bin; };
        return std::partition(primitives.begin(), primitives.end(), is_below) - primitives.begin();
    }
    const int longest = std::ranges::max({0, 1, 2}, {}, [&](int axis) { return extent[axis]; });
    const auto middle = primitives.begin() + std::ssize(primitives) / 2;
    std::ranges::nth_element(primitives, middle, {}, [&](int i) { return bounds[i].centre()[longest]; });
    return primitives.size() / 2;
}

kernel::uvec4 pack_corner(kernel::vec3 corner, int w) {
    const auto bits = [&](int axis) { return std::bit_cast<kernel::uint>(corner[axis]); };
    return {bits(0), bits(1), bits(2), kernel::uint(w)};
}

}  // namespace

void Aabb::extend(const Aabb& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)};
}

Bvh build_bvh(std::span<const Aabb> bounds, const BvhOptions& options) {
    TRINE_ASSERT(options.leaf_size >= 1 && options.leaf_size < 1 << kernel::BVH_LEAF_BITS);
    constexpr std::size_t max_primitives = INT_MAX >> kernel::BVH_LEAF_BITS;
    if (options.first_primitive + bounds.size() > max_primitives)
        throw input_error("rays can be cast at no more than {} triangles or shapes", max_primitives);

    Bvh bvh{.order = std::vector<int>(bounds.size())};
    std::iota(bvh.order.begin(), bvh.order.end(), 0);

    struct Interior {
        std::span<int> primitives;
        int skip;
    };
    std::vector<Interior> interiors;  // breadth first: the children of number i are the nodes 2 i and 2 i + 1
    const auto make_node = [&](std::span<int> primitives, int skip) {
        const bool is_leaf = std::ssize(primitives) <= options.leaf_size;
        const int first = options.first_primitive + int(primitives.data() - bvh.order.data());
        const int link =
            is_leaf ? kernel::bvh_leaf(first, int(primitives.size())) : options.first_node + 2 * int(interiors.size());
        if (!is_leaf) interiors.push_back({primitives, skip});
        Aabb box;
        for (const int i : primitives) box.extend(bounds[i]);
        return kernel::BvhNode{pack_corner(box.low, link), pack_corner(box.high, skip)};
    };

    bvh.root = make_node(bvh.order, kernel::BVH_END);
    for (std::size_t done = 0; done < interiors.size(); bvh.level_starts.push_back(int(bvh.nodes.size()))) {
        for (const std::size_t level_end = interiors.size(); done < level_end; ++done) {
            const auto [primitives, skip] = interiors[done];
            const bool nearly_too_deep =
                bvh.level_starts.size() + std::bit_width(primitives.size()) >= kernel::BVH_MAX_DEPTH;
            const std::size_t below = split_primitives(primitives, bounds, nearly_too_deep);
            TRINE_ASSERT(below > 0 && below < primitives.size());
            const int second = options.first_node + int(bvh.nodes.size()) + 1;
            bvh.nodes.push_back(make_node(primitives.first(below), second));
            bvh.nodes.push_back(make_node(primitives.subspan(below), skip));
        }
    }
    TRINE_ASSERT(std::ssize(bvh.level_starts) - 1 <= kernel::BVH_MAX_DEPTH);
    return bvh;
}

}  // namespace trine

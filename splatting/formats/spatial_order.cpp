// The chunks are the leaves of a k-d tree. Unlike runs of a Morton curve they never straddle a jump, and a few
// distant floaters cost no resolution.
#include "splatting/formats/spatial_order.h"

#include <Eigen/Geometry>
#include <algorithm>

#include "foundation/rounding.h"

namespace trine::splatting {
namespace {

struct Item {
    Eigen::Vector3f point;
    std::size_t index;
};

void split(std::span<Item> items, std::size_t chunk_size) {
    if (items.size() <= chunk_size) return;
    Eigen::AlignedBox3f bounds;
    for (const Item& item : items) bounds.extend(item.point);
    int axis = 0;
    bounds.sizes().maxCoeff(&axis);
    const std::size_t chunks = divide_up(items.size(), chunk_size), half = chunks / 2 * chunk_size;
    std::ranges::nth_element(items, items.begin() + half, {}, [axis](const Item& item) { return item.point[axis]; });
    split(items.first(half), chunk_size);
    split(items.subspan(half), chunk_size);
}

}  // namespace

std::vector<std::size_t> spatial_order(std::span<const Eigen::Vector3f> points, std::size_t chunk_size) {
    std::vector<Item> items(points.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = {points[i], i};
    split(items, chunk_size);
    std::vector<std::size_t> order(items.size());
    std::ranges::transform(items, order.begin(), &Item::index);
    return order;
}

}  // namespace trine::splatting

// A BVH holds every primitive once, within the depth that kernels allow for, and rays reach the boxes that they cross.
#include "compute/bvh.h"

#include <cmath>
#include <numeric>
#include <random>

#include "tests/compute/kernels/bvh_leaves.h"
#include "tests/support/backends.h"

TRINE_DECLARE_KERNEL(test_bvh_leaves, BvhLeavesArgs)

namespace trine::test {
namespace {

/// Appends the primitives under a link, depth first. Returns the depth.
int collect_primitives(const Bvh& bvh, int link, std::vector<int>& found) {
    if (link >= 0) {
        const int left = collect_primitives(bvh, bvh_link(bvh.nodes.at(link)), found);
        return 1 + std::max(left, collect_primitives(bvh, bvh_link(bvh.nodes.at(link + 1)), found));
    }
    for (int i = 0; i < kernel::bvh_leaf_count(link); ++i)
        found.push_back(bvh.order.at(kernel::bvh_leaf_first(link) + i));
    return 0;
}

TEST(Bvh, TakesPrimitivesThatCoincideOrSpreadExponentially) {
    for (const float growth : {1.0f, 1.02f, 17.0f}) {
        for (const int count : {0, 1, 2, 3000}) {
            std::vector<Aabb> bounds;
            for (int i = 0; i < count; ++i) {
                const float distance = std::min(1e-18f * std::pow(growth, std::floor(float(i) / 3)), 1e18f);
                const auto corner = distance * kernel::vec3(float(i % 3 == 0), float(i % 3 == 1), float(i % 3 == 2));
                bounds.push_back({corner, corner + kernel::vec3(0.1f * distance)});
            }
            const Bvh bvh = build_bvh(bounds);
            std::vector<int> found, wanted(count);
            EXPECT_LE(collect_primitives(bvh, bvh_link(bvh.root), found), kernel::BVH_MAX_DEPTH) << growth;
            std::ranges::sort(found);
            std::iota(wanted.begin(), wanted.end(), 0);
            EXPECT_EQ(found, wanted);
        }
    }
}

bool ray_crosses(const Aabb& box, kernel::vec3 origin, kernel::vec3 direction) {
    double enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; ++axis) {
        const double a = double(box.low[axis] - origin[axis]) / direction[axis];
        const double b = double(box.high[axis] - origin[axis]) / direction[axis];
        enters = std::max(enters, std::min(a, b));
        leaves = std::min(leaves, std::max(a, b));
    }
    return enters <= leaves;
}

class BvhTraversal : public OnBackend {};
ON_EVERY_BACKEND(BvhTraversal);

TEST_P(BvhTraversal, BothOrdersReachExactlyTheBoxesThatARayCrosses) {
    constexpr int ray_count = 64;
    constexpr BvhOptions offsets{.first_node = 5, .first_primitive = 11};
    std::mt19937 random;
    std::uniform_real_distribution<float> uniform(-1, 1);
    const auto point = [&] { return kernel::vec3{uniform(random), uniform(random), uniform(random)}; };
    std::vector<Aabb> bounds(300);
    for (Aabb& box : bounds) {
        box.extend(point());
        box.extend(box.low + 0.5f * point());
    }
    std::vector<kernel::vec3> rays(2 * ray_count);
    std::ranges::generate(rays, point);
    rays[1] = {0, 0, 1};

    const Bvh bvh = build_bvh(bounds, offsets);
    std::vector<int> wanted(ray_count);
    for (int ray = 0; ray < ray_count; ++ray) {
        for (int i = 0; i < std::ssize(bounds); ++i) {
            if (ray_crosses(bounds[bvh.order[i]], rays[2 * ray], rays[2 * ray + 1]))
                wanted[ray] += offsets.first_primitive + i + 1;
        }
    }
    ASSERT_LT(std::ranges::count(wanted, 0), ray_count / 2);

    std::vector<kernel::BvhNode> table(offsets.first_node, bvh.root);
    table.insert(table.end(), bvh.nodes.begin(), bvh.nodes.end());
    const Buffer<kernel::BvhNode> nodes = queue->upload(table);
    const Buffer<kernel::vec3> device_rays = queue->upload(rays);
    const Buffer<int> nearest_first(queue->device(), ray_count), stackless(queue->device(), ray_count);
    queue->run("bvh leaves", kernel::test_bvh_leaves, {1},
               {nodes.ptr(), device_rays.ptr(), nearest_first.ptr(), stackless.ptr(), 0, ray_count});
    EXPECT_EQ(queue->download(nearest_first), wanted);
    EXPECT_EQ(queue->download(stackless), wanted);
}

}  // namespace
}  // namespace trine::test

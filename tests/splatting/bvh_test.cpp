// Hierarchies hold every item once, within the depth that the kernels allow for.
#include "splatting/surfaces/bvh.h"

#include <gtest/gtest.h>

#include <numeric>

namespace trine::test {
namespace {

using Eigen::AlignedBox3f, Eigen::Vector3f;

/// Returns the depth.
int visit(const splatting::Bvh& bvh, int link, std::vector<int>& found) {
    if (link >= 0) {
        const auto side = [&](int i) { return visit(bvh, int(bvh.boxes.at(link + i).low.w), found); };
        return 1 + std::max(side(0), side(1));
    }
    for (int i = 0; i < kernel::count_in_leaf(link); ++i)
        found.push_back(bvh.order.at(kernel::first_in_leaf(link) + i));
    return 0;
}

TEST(Bvh, TakesItemsThatCoincideOrSpreadExponentially) {
    for (const float growth : {1.0f, 1.02f, 17.0f}) {
        for (const int count : {0, 1, 2, 3000}) {
            std::vector<AlignedBox3f> items;
            for (int i = 0; i < count; ++i) {
                const Vector3f corner =
                    std::min(1e-18f * std::pow(growth, std::floor(float(i) / 3)), 1e18f) * Vector3f::Unit(i % 3);
                items.emplace_back(corner, corner + 0.1f * corner.norm() * Vector3f::Ones());
            }
            const splatting::Bvh bvh = splatting::build_bvh(items, {});
            std::vector<int> found, wanted(count);
            EXPECT_LE(visit(bvh, bvh.root, found), kernel::DEEPEST) << growth;
            std::ranges::sort(found);
            std::iota(wanted.begin(), wanted.end(), 0);
            EXPECT_EQ(found, wanted);
        }
    }
}

}  // namespace
}  // namespace trine::test

// Each feature of the kernel dialect, against plain host code.
#include <cmath>
#include <random>

#include "tests/compute/kernels/collectives.h"
#include "tests/compute/kernels/doubles.h"
#include "tests/compute/kernels/halves.h"
#include "tests/compute/kernels/long_loop.h"
#include "tests/compute/kernels/tree_search.h"
#include "tests/support/backends.h"

TRINE_DECLARE_KERNEL(test_collectives_warp, CollectivesArgs)
TRINE_DECLARE_KERNEL(test_collectives_wide, CollectivesArgs)
TRINE_DECLARE_KERNEL(test_doubles, DoublesArgs)
TRINE_DECLARE_KERNEL(test_halves, HalvesArgs)
TRINE_DECLARE_KERNEL(test_long_loop, LongLoopArgs)
TRINE_DECLARE_KERNEL(test_tree_search, TreeSearchArgs)

namespace trine::test {
namespace {

using namespace kernel;

using Dialect = OnBackend;
ON_EVERY_BACKEND(Dialect);

TEST_P(Dialect, CollectivesCompactSumAndCount) {
    constexpr int teams = 7;
    constexpr int guard = -99;
    std::mt19937 random(1);
    std::vector<int> values(std::size_t{teams} * ROW);
    for (int& value : values) value = int(random() % 2 == 0 ? 1 + random() % (2 * BINS - 1) : -1);
    values[3 * ROW + 200] = 0;

    std::vector<int> kept(values.size(), guard);
    std::vector<int> histogram(BINS);
    std::vector<float> sums(teams);
    for (int team = 0; team < teams; ++team) {
        int place = team * ROW;
        for (int i = team * ROW; i < (team + 1) * ROW; ++i) {
            if (values[i] <= 0) continue;
            kept[place++] = values[i];
            sums[team] += float(values[i]);
            ++histogram[values[i] / 2];
        }
    }

    for (const auto variant : {test_collectives_warp, test_collectives_wide}) {
        if (device->info().caps_loops && variant.image->lanes > 0) {
            GTEST_SKIP() << "lavapipe before Mesa 25 miscompiles this kernel for teams of several warps";
        }
        const auto in = queue->upload(values);
        const auto out = queue->upload(std::vector(values.size(), guard));
        const auto bins = queue->upload(std::vector(BINS, 0));
        const Buffer<float> totals(*device, teams);
        const Buffer<int> any_zero(*device, teams);
        CollectivesArgs args{in.ptr(), out.ptr(), totals.ptr(), any_zero.ptr(), bins.ptr()};
        for (int value = 0; value < 2 * BINS; ++value) args.bin_of[value] = value / 2;

        queue->run("collectives", variant, {teams, ROW}, args);
        EXPECT_EQ(queue->download(out), kept);
        EXPECT_EQ(queue->download(totals), sums);
        EXPECT_EQ(queue->download(bins), histogram);
        EXPECT_THAT(queue->download(any_zero), ::testing::ElementsAre(0, 0, 0, 1, 0, 0, 0));
    }
}

TEST_P(Dialect, LanesDivergeWithTheirOwnStacks) {
    std::mt19937 random(2);
    std::uniform_real_distribution<float> uniform(0, 1);
    std::vector<TreeNode> nodes{{0.5f, -1, -1}};
    while (nodes.size() < 500) {
        const float key = uniform(random);
        int* link = nullptr;
        for (int at = 0; at >= 0; at = *link) link = key < nodes[at].key ? &nodes[at].left : &nodes[at].right;
        *link = int(nodes.size());
        nodes.push_back({key, -1, -1});
    }

    constexpr int teams = 3;
    std::vector<vec2> intervals;
    std::vector<int> expected;
    for (int i = 0; i < teams * QUERIES_PER_TEAM; ++i) {
        const float low = uniform(random);
        const float high = low + 0.3f * uniform(random);
        intervals.emplace_back(low, high);
        expected.push_back(int(std::ranges::count_if(nodes, [&](auto n) { return n.key >= low && n.key <= high; })));
    }

    const auto tree = queue->upload(nodes);
    const auto queries = queue->upload(intervals);
    const Buffer<int> counts(*device, intervals.size());
    queue->run("tree search", test_tree_search, {teams}, {tree.ptr(), queries.ptr(), counts.ptr()});
    EXPECT_EQ(queue->download(counts), expected);
}

TEST_P(Dialect, HalvesPackAndUnpack) {
    std::mt19937 random(3);
    std::uniform_real_distribution<float> uniform(0.1f, 100);
    std::vector<vec2> values{{1, -2}, {65504, 0x1p-14f}, {0.333251953125f, 0}};
    while (values.size() < HALVES_PER_TEAM) values.emplace_back(uniform(random), -uniform(random));

    const auto in = queue->upload(values);
    const Buffer<uint> packed(*device, values.size());
    const Buffer<vec2> unpacked(*device, values.size());
    queue->run("halves", test_halves, {1}, {in.ptr(), packed.ptr(), unpacked.ptr()});

    const auto words = queue->download(packed);
    EXPECT_EQ(words[0], 0xc0003c00U);
    EXPECT_EQ(words[1], 0x04007bffU);
    EXPECT_EQ(words[2], 0x00003555U);

    constexpr float last_place = 0x1p-10f;  // Vulkan may round towards zero
    const auto rounded = queue->download(unpacked);
    for (std::size_t i = 3; i < values.size(); ++i) {
        EXPECT_NEAR(rounded[i].x / values[i].x, 1, last_place);
        EXPECT_NEAR(rounded[i].y / values[i].y, 1, last_place);
    }
}

/// Pairs of every kind: far apart, nearly equal, of few digits so that results tie, and not finite.
std::vector<DoubleOperands> double_operands() {
    std::vector<DoubleOperands> pairs;
    const std::array special{0.0, -0.0, 1.0, -1.5, 1e300, HUGE_VAL, -HUGE_VAL, double(NAN)};
    for (const double a : special) {
        for (const double b : special) pairs.push_back({a, b, 0, float(a)});
    }
    std::mt19937_64 random(4);
    const auto draw = [&] {
        const double digits = double(std::int64_t(random()) >> random() % 60);
        return std::ldexp(digits, int(random() % 100) - 80);
    };
    while (pairs.size() < 20'000) {
        const double a = draw(), b = draw();
        pairs.push_back(
            {a, pairs.size() % 4 == 0 ? 1e-9 * b - a : b, std::int64_t(random()) >> random() % 64, float(b)});
    }
    return pairs;
}

// Under TRINE_VULKAN_SMALL these are the functions of soft_doubles.h.
TEST_P(Dialect, DoublesRoundAsOnTheHost) {
    const std::vector<DoubleOperands> pairs = double_operands();
    const auto operands = queue->upload(pairs);
    const Buffer<DoubleResults> outputs(*device, pairs.size());
    queue->run("doubles", test_doubles, {int(pairs.size())}, {operands.ptr(), outputs.ptr()});
    const std::vector<DoubleResults> results = queue->download(outputs);

    const auto is_same = [](auto x, auto y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    const bool is_emulated = !device->info().has_doubles;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const auto [a, b, integer, narrow, unused] = pairs[i];
        const DoubleResults& got = results[i];
        if (device->info().backend == Backend::vulkan && !is_emulated && !(std::isnormal(a) && std::isnormal(b)))
            continue;  // Vulkan promises nothing for these
        SCOPED_TRACE(fmt::format("{:a} and {:a}, and {}", a, b, integer));
        ASSERT_PRED2(is_same, got.sum, a + b);
        ASSERT_PRED2(is_same, got.difference, a - b);
        ASSERT_PRED2(is_same, got.product, a * b);
        ASSERT_THAT(got.quotient, testing::NanSensitiveDoubleEq(a / b));  // a GPU's own may be a place off
        if (is_emulated) {
            ASSERT_PRED2(is_same, got.quotient, a / b);
        }
        ASSERT_PRED2(is_same, got.narrowed, float(a));
        ASSERT_PRED2(is_same, got.widened, double(narrow));
        ASSERT_EQ(got.from_integer, double(integer));
        if (std::abs(a) < 3e18) {
            ASSERT_EQ(got.truncated, std::int64_t(a));
        }
        ASSERT_EQ(got.comparisons, (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a > b) + 16 * (a <= b) + 32 * (a >= b));
    }
}

TEST_P(Dialect, LongLoopIsRightOrAnError) {
    constexpr int trips = 200'000;
    uint expected = 1;
    for (int i = 0; i < trips; ++i) expected = expected * MULTIPLIER + INCREMENT;

    const Buffer<uint> result(*device, 1);
    queue->run("long loop", test_long_loop, {1}, {result.ptr(), trips});
    if (device->info().caps_loops) {
        EXPECT_THAT([&] { queue->finish(); }, throws<Error>("cut a kernel's loops short"));
    } else {
        EXPECT_EQ(queue->download(result)[0], expected);
    }
}

}  // namespace
}  // namespace trine::test

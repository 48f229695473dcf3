// Prefix sums, against a plain loop.
#include "compute/scan.h"

#include <random>

#include "tests/support/backends.h"

namespace trine::test {
namespace {

class Scans : public LongKernelTest {
protected:
    void check(int size, int asked, std::uint32_t largest) {
        std::mt19937 random(size);
        std::vector<std::uint32_t> values(size);
        for (std::uint32_t& value : values) value = std::uniform_int_distribution(0U, largest)(random);
        auto on_device = queue->upload(values);
        Scan scan(*device);
        const auto recorded = queue->record([&] { scan(*queue, on_device, asked); });
        queue->replay(*recorded);

        std::uint64_t sum = 0;
        for (int i = 0; i < asked; ++i) sum += std::exchange(values[i], std::uint32_t(sum));
        EXPECT_TRUE(queue->download(on_device) == values) << asked << " of " << size;
        const kernel::WideSum total = queue->download(scan.total())[0];
        EXPECT_EQ(std::uint64_t{total.high} << 32 | total.low, sum) << asked << " of " << size;
    }
};
ON_EVERY_BACKEND(Scans);

TEST_P(Scans, TakeSizesAroundWarpsAndSegments) {
    for (const int round : {1, 32, 2048, 6144, 8192, 1024 * 2048}) {
        for (const int size : {round - 1, round, round + 1}) check(size, size, 100);
    }
}

TEST_P(Scans, LeaveWhatIsPastTheirCount) {
    for (const int asked : {0, 5, 2048, 9000}) check(10'000, asked, 100);
    for (const int asked : {-1, 10'001}) EXPECT_THAT([&] { check(10'000, asked, 100); }, throws<Error>("0 to 10000"));
}

TEST_P(Scans, GiveAnExactTotalPastThirtyTwoBits) {
    for (const int size : {3, 3'000'001}) check(size, size, ~0U);
}

}  // namespace
}  // namespace trine::test

// The radix sort, against std::stable_sort.
#include "compute/sort.h"

#include <numeric>
#include <random>

#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Words = std::vector<std::uint32_t>;

/// Each further draw that is ANDed in makes ties more common.
Words random_keys(std::size_t count, int draws = 1) {
    std::mt19937 random(count);
    Words keys(count, ~0U);
    for (int draw = 0; draw < draws; ++draw) {
        for (std::uint32_t& key : keys) key &= random();
    }
    return keys;
}

Words indices(std::size_t count) {
    Words all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

class Sort : public LongKernelTest {
protected:
    /// The first `count` of the result must be those keys in stable order, each with its index if there are values.
    void expect_sorted(const SortItems& result, const Words& keys, std::size_t count, BitRange bits = {}) {
        const std::uint64_t mask = (std::uint64_t{1} << bits.end) - (std::uint64_t{1} << bits.first);
        Words order = indices(count), expected;
        std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i] & mask; });
        for (const std::uint32_t i : order) expected.push_back(keys[i]);

        Words got(count);
        queue->download(got, result.keys);
        EXPECT_TRUE(got == expected) << count << " keys, bits " << bits.first << " to " << bits.end;
        if (result.values.size() == 0) return;
        queue->download(got, result.values);
        EXPECT_TRUE(got == order) << count << " values, bits " << bits.first << " to " << bits.end;
    }

    void check(const Words& keys, SortOptions options = {}, BitRange bits = {}) {
        options.capacity = keys.size();
        RadixSort sort(*device, options);
        SortItems items{queue->upload(keys)};
        if (options.values) items.values = queue->upload(indices(keys.size()));
        const auto count = queue->upload(std::vector{int(keys.size())});
        expect_sorted(sort(*queue, items, count, bits), keys, keys.size(), bits);
    }
};
ON_EVERY_BACKEND(Sort);

TEST_P(Sort, TakesSizesAroundWarpsAndTiles) {
    for (const std::size_t round : {1, 32, 1024, 4096, 8192, 16384, 49152}) {
        for (const std::size_t count : {round - 1, round, round + 1}) {
            check(random_keys(count));
            check(random_keys(count), {.values = false});
        }
    }
}

TEST_P(Sort, TakesMoreTilesThanRunAtOnce) {
    const bool large = device->info().backend != Backend::cpu && !device->info().software;
    check(random_keys(large ? 10'000'019 : 600'011));
}

TEST_P(Sort, KeepsTiesInOrder) {
    constexpr std::size_t count = 50'001;
    for (const int draws : {0, 3, 6, 30}) check(random_keys(count, draws));  // from all ones to all zeros
    Words falling = indices(count);
    std::ranges::reverse(falling);
    check(falling);
}

TEST_P(Sort, LooksOnlyAtTheChosenBits) {
    const Words keys = random_keys(20'011);
    for (const BitRange bits : {BitRange{0, 0}, {32, 32}, {0, 1}, {31, 32}, {3, 11}, {0, 13}, {7, 24}, {7, 32}}) {
        check(keys, {}, bits);
    }
}

TEST_P(Sort, CountsForTeamsThatDoNotReport) { check(random_keys(33'000), {.max_polls = 0}, {0, 12}); }

TEST_P(Sort, ARecordingReadsItsCountOnTheDevice) {
    constexpr int capacity = 40'000;
    const Words keys = random_keys(capacity + 100);
    RadixSort sort(*device, {.capacity = capacity});
    SortItems items{{*device, keys.size()}, {*device, keys.size()}};
    Buffer<int> count(*device, 1);
    const SortItems* result = nullptr;
    const auto recorded = queue->record([&] { result = &sort(*queue, items, count); });
    ASSERT_EQ(result, &items);

    for (const int asked : {capacity, 17, 0, 33'333, -5, capacity + 50}) {
        queue->upload(items.keys, keys);
        queue->upload(items.values, indices(keys.size()));
        queue->upload(count, std::array{asked});
        queue->replay(*recorded);
        const int sorted = std::clamp(asked, 0, capacity);
        expect_sorted(*result, keys, sorted);
        EXPECT_TRUE(std::equal(keys.begin() + sorted, keys.end(), queue->download(items.keys).begin() + sorted));
    }
}

TEST_P(Sort, RefusesWhatDoesNotFit) {
    EXPECT_THAT([&] { RadixSort(*device, {.capacity = RadixSort::max_items + 1}); }, throws<Error>("at most"));
    RadixSort sort(*device, {.capacity = 10});
    SortItems items{{*device, 10}, {*device, 9}};
    const Buffer<int> count(*device, 1);
    EXPECT_THAT([&] { (void)sort(*queue, items, count); }, throws<Error>("10 keys and 9 values"));
    EXPECT_THAT([&] { (void)sort(*queue, items, count, {8, 33}); }, throws<Error>("bits 8 to 33"));
}

}  // namespace
}  // namespace trine::test

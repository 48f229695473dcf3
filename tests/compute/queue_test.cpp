// Devices, buffers, launches, sequences and their errors.
#include <numeric>
#include <thread>

#include "tests/compute/kernels/affine.h"
#include "tests/support/backends.h"

TRINE_DECLARE_KERNEL(test_affine, AffineArgs)

namespace trine::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

using Queues = OnBackend;
ON_EVERY_BACKEND(Queues);

void affine(Queue& queue, Buffer<float>& values, float scale, float offset, int count) {
    const int teams = (count + kernel::AFFINE_PER_TEAM - 1) / kernel::AFFINE_PER_TEAM;
    queue.run("affine", kernel::test_affine, {teams}, {values.ptr(), scale, offset, count});
}

TEST_P(Queues, LargeTransfersComeBackWhole) {
    std::vector<int> values(5'000'001);
    std::iota(values.begin(), values.end(), 0);
    const auto original = queue->upload(values);
    Buffer<int> duplicate(*device, values.size());
    queue->copy(duplicate, original);
    EXPECT_TRUE(queue->download(duplicate) == values);
}

TEST_P(Queues, QueuedWorkMayOutliveItsBuffers) {
    Buffer<float> result(*device, 1000);
    {
        Buffer<float> passing(*device, 1000);
        queue->zero(passing);
        affine(*queue, passing, 1, 7, 1000);
        queue->copy(result, passing);
    }
    EXPECT_THAT(queue->download(result), Each(7));
}

TEST_P(Queues, LaunchesRunInOrderAndStayInBounds) {
    auto values = queue->upload(std::vector<float>{1, 2, 3, 99});
    affine(*queue, values, 2, 0, 3);
    affine(*queue, values, 1, 5, 3);
    affine(*queue, values, 7, 7, 0);
    EXPECT_THAT(queue->download(values), ElementsAre(7, 9, 11, 99));
}

TEST_P(Queues, StartedWorkKeepsItsOrderAndItsBuffers) {
    auto values = queue->upload(std::vector<float>(1000, 0));
    for (int i = 0; i < 10; ++i) {
        Buffer<float> passing(*device, values.size());
        queue->copy(passing, values);
        affine(*queue, passing, 2, 1, 1000);
        queue->copy(values, passing);
        queue->start();
    }
    EXPECT_THAT(queue->download(values), Each(1023));

    affine(*queue, values, 1, 1, 1000);
    queue->start();  // and the queue ends while it runs
}

TEST_P(Queues, UploadsToAnyPartOfABuffer) {
    auto values = queue->upload(std::vector<float>{1, 2, 3, 4});
    queue->upload(values, std::vector<float>{8, 9}, 1);
    EXPECT_THAT([&] { queue->upload(values, std::vector<float>{5, 6}, 3); }, throws<Error>("the buffer holds 4"));
    EXPECT_THAT(queue->download(values), ElementsAre(1, 8, 9, 4));
}

TEST_P(Queues, MoreTeamsThanOneVulkanRowHolds) {
    const int count = 70'001 * kernel::AFFINE_PER_TEAM;
    Buffer<float> values(*device, count);
    queue->zero(values);
    affine(*queue, values, 1, 1, count);
    EXPECT_EQ(std::ranges::count(queue->download(values), 1.0f), count);
}

TEST_P(Queues, SequenceRunsOnlyWhenReplayed) {
    auto values = queue->upload(std::vector<float>{1, 2});
    auto before = queue->upload(std::vector<float>{0, 0});
    const auto sequence = queue->record([&] {
        queue->copy(before, values);
        affine(*queue, values, 2, 0, 2);
        affine(*queue, values, 1, 1, 2);
    });
    EXPECT_THAT(queue->download(values), ElementsAre(1, 2));

    for (int i = 0; i < 3; ++i) queue->replay(*sequence);
    EXPECT_THAT(queue->download(values), ElementsAre(15, 23));
    EXPECT_THAT(queue->download(before), ElementsAre(7, 11));
}

TEST_P(Queues, FailedRecordingLeavesTheQueueUsable) {
    auto values = queue->upload(std::vector<float>{1});
    EXPECT_THAT([&] { queue->record([&] { queue->download(values); }); }, throws<Error>("while recording"));
    affine(*queue, values, 3, 0, 1);
    EXPECT_THAT(queue->download(values), ElementsAre(3));
}

TEST_P(Queues, TimesKernelsByName) {
    auto values = queue->upload(std::vector<float>(100'000, 1));
    affine(*queue, values, 1, 1, 100'000);
    queue->time_kernels(true);
    affine(*queue, values, 1, 1, 100'000);
    affine(*queue, values, 1, 1, 100'000);
    const KernelTime time = queue->kernel_times().at("affine");
    EXPECT_EQ(time.launches, 2);
    EXPECT_GT(time.seconds, 0);
    EXPECT_THAT(queue->download(values), Each(4));
}

TEST_P(Queues, SeparateQueuesWorkOnSeparateThreads) {
    std::vector<std::vector<float>> results(3);
    {
        std::vector<std::jthread> threads;
        for (auto& result : results) {
            threads.emplace_back([&] {
                const auto own = device->make_queue();
                auto values = own->upload(std::vector<float>(100, 0));
                for (int i = 0; i < 1500; ++i) affine(*own, values, 1, 1, 100);
                result = own->download(values);
            });
        }
    }
    EXPECT_THAT(results, Each(std::vector<float>(100, 1500)));
}

TEST_P(Queues, OutOfMemoryIsAnErrorThatLosesNothing) {
    const auto values = queue->upload(std::vector<float>{4});
    EXPECT_THAT([&] { Buffer<float>(*device, device->info().memory_bytes); }, throws<Error>("out of memory"));
    EXPECT_THAT(queue->download(values), ElementsAre(4));
}

TEST_P(Queues, TooMuchScratchNamesTheLaunch) {
    const Grid grid{1, int(device->info().shared_bytes / sizeof(float)) + 1};
    EXPECT_THAT([&] { queue->run("greedy", kernel::test_affine, grid, {}); }, throws<Error>("'greedy' needs"));
}

TEST_P(Queues, OversizedTransferIsRefused) {
    Buffer<float> small(*device, 2);
    EXPECT_THAT([&] { queue->upload(small, std::vector<float>(3)); }, throws<Error>("the buffer holds 2"));
}

TEST(Devices, AutoNeverChoosesSoftwareVulkan) { EXPECT_FALSE(open_device()->info().software); }

TEST(Devices, NamedAndMissingIsAnError) {
    EXPECT_THAT([] { open_device({.backend = Backend::cpu, .index = 3}); }, throws<InputError>("no cpu device 3"));
    EXPECT_THAT([] { parse_backend("metal"); }, throws<InputError>("unknown backend 'metal'"));
}

// A fault ends the CUDA context for good, so it happens in a child process.
TEST(LostDeviceDeathTest, FaultingKernelIsNamed) {
    if (survey(Backend::cuda).devices.empty()) GTEST_SKIP() << "needs a CUDA device";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto write_through_null = [] {
        const auto queue = open_device({.backend = Backend::cuda})->make_queue();
        queue->run("null write", kernel::test_affine, {1}, {.values = {nullptr}, .count = 1});
        try {
            queue->finish();
        } catch (const Error& error) {
            fmt::print(stderr, "{}", error.what());
            std::_Exit(1);
        }
    };
    EXPECT_EXIT(write_through_null(), ::testing::ExitedWithCode(1), "device was lost.*'null write'");
}

}  // namespace
}  // namespace trine::test

// Choices that depend on the device: its jobs, its code, and the length of its submissions.
#include "compute/cuda/architectures.h"
#include "compute/jobs.h"
#include "compute/pacer.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

TEST(Jobs, EachNeedsOnlyItsOwnFeatures) {
    const auto able = [](const DeviceInfo& device) {
        std::vector<Job> jobs;
        std::ranges::copy_if(all_jobs, back_inserter(jobs), [&](Job job) { return lack_for(job, device).empty(); });
        return jobs;
    };
    using enum Job;
    EXPECT_THAT(able({}), testing::ElementsAreArray(all_jobs));
    EXPECT_THAT(able({.has_doubles = false}), testing::ElementsAre(physics, rendering, training, plasma, tokamaks));
    EXPECT_THAT(able({.has_wide_atomics = false}), testing::ElementsAre(physics, rendering));
    EXPECT_THAT(able({.aliases_scratch = false}),
                testing::ElementsAre(rendering, training, plasma, float64_plasma, tokamaks));
}

TEST(CudaArchitectures, MachineCodeServesItsGenerationAndPtxAllLaterOnes) {
    EXPECT_TRUE(has_code_for("80-real 90", 89, false));
    EXPECT_TRUE(has_code_for("80-real 90", 120, false));
    EXPECT_FALSE(has_code_for("80-real 90", 75, false));
    EXPECT_FALSE(has_code_for("90-real", 100, false));
    EXPECT_FALSE(has_code_for("80-real 90", 87, true));
    EXPECT_TRUE(has_code_for("87-real 90", 87, true));
    EXPECT_TRUE(has_code_for("75 90", 87, true));
    EXPECT_TRUE(has_code_for("native", 75, false));
}

TEST(Pacer, FitsRepeatsToTheSpeedThatItHasSeen) {
    const int slow = 0, fast = 0;
    Pacer pacer;
    pacer.target = 0.1;
    EXPECT_EQ(pacer.repeats_that_fit({&slow, 1}), 1);
    pacer.learn({{&slow, 10}}, 0.03);
    pacer.learn({{&fast, 10}}, 0.00003);
    EXPECT_EQ(pacer.repeats_that_fit({&slow, 1}), 33);
    EXPECT_EQ(pacer.repeats_that_fit({&slow, 100}), 1);
    EXPECT_EQ(pacer.repeats_that_fit({&fast, 100}), 333);

    pacer.learn({{&slow, 10}, {&fast, 10}}, 2 * 0.03003);  // the GPU has slowed down
    EXPECT_EQ(pacer.repeats_that_fit({&slow, 1}), 16);
    EXPECT_EQ(pacer.repeats_that_fit({&fast, 100}), 166);
    pacer.forget(&fast);
    EXPECT_EQ(pacer.repeats_that_fit({&fast, 100}), 1);
}

}  // namespace
}  // namespace trine::test

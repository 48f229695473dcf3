// Memory limits, from cgroup hierarchies as containers and Slurm lay them out.
#include "foundation/host_memory.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace trine::test {
namespace {

class HostMemory : public ::testing::Test {
protected:
    void TearDown() override { std::filesystem::remove_all(root); }

    void write(const char* name, const char* text) const {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    }

    const std::filesystem::path root =
        std::filesystem::temp_directory_path() / ("trine-cgroups-" + std::to_string(getpid()));
};

TEST_F(HostMemory, IsTheLowestLimitOfAGroupAndItsAncestors) {
    const std::uint64_t machine = host_memory_bytes(root);
    write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
    write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    EXPECT_EQ(host_memory_bytes(root), machine);
    write("sys/fs/cgroup/slurm/job_7/memory.max", "300000000\n");
    write("sys/fs/cgroup/slurm/memory.max", "400000000\n");
    write("sys/fs/cgroup/slurm/job_8/memory.max", "1000\n");
    EXPECT_EQ(host_memory_bytes(root), 300'000'000);
}

TEST_F(HostMemory, IsAContainersLimitUnderVersionOne) {
    write("proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n0::/\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "200000000\n");
    EXPECT_EQ(host_memory_bytes(root), 200'000'000);
}

}  // namespace
}  // namespace trine::test

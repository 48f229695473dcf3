#include "foundation/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

namespace trine {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

/// A container mounts its own group as the hierarchy's root, so the folders of `group` need not exist.
std::uint64_t lowest_limit(const fs::path& hierarchy, fs::path group, const char* limit_file) {
    std::uint64_t lowest = no_limit;
    for (group = group.relative_path();; group = group.parent_path()) {
        if (std::uint64_t limit = 0; std::ifstream(hierarchy / group / limit_file) >> limit)  // or it reads "max"
            lowest = std::min(lowest, limit);
        if (group.empty()) return lowest;
    }
}

}  // namespace

// Each line of /proc/self/cgroup is "id:controllers:group". The line of cgroup v2 names no controllers.
std::uint64_t host_memory_bytes(const fs::path& root) {
    std::uint64_t bytes = std::uint64_t(sysconf(_SC_PHYS_PAGES)) * std::uint64_t(sysconf(_SC_PAGESIZE));
    const fs::path mounts = root / "sys/fs/cgroup";
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        if (controllers.empty()) bytes = std::min(bytes, lowest_limit(mounts, group, "memory.max"));
        if (controllers.find("memory") != std::string::npos)
            bytes = std::min(bytes, lowest_limit(mounts / "memory", group, "memory.limit_in_bytes"));
    }
    return bytes;
}

}  // namespace trine

// How much memory this process may use.
#pragma once

#include <cstdint>
#include <filesystem>

namespace trine {

/// The machine's memory, or the lowest limit of the process's cgroup and its ancestors, as a container or a Slurm job
/// has. `root` is the folder that holds proc/ and sys/.
std::uint64_t host_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace trine

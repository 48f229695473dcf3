// Lets another thread follow, or cancel, the loading of splat files.
#pragma once

#include <atomic>
#include <cstddef>

namespace trine::splatting {

struct ReadMeter {
    std::atomic<std::size_t> opened = 0, read = 0;  ///< bytes
    std::atomic<bool> cancelled = false;            ///< the next read then throws InputError
};

/// If it is set, it counts the files that this thread opens, and must outlive them.
inline thread_local ReadMeter* read_meter = nullptr;

}  // namespace trine::splatting

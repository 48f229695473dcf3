// Finding and opening devices.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "trine/device.h"

namespace trine {

class Queue;

inline constexpr int max_threads = 4096;  ///< OpenMP ends the process if it cannot start its threads

/// A GPU has the same UUID under CUDA and Vulkan. The CPU's is zero.
using Uuid = std::array<std::uint8_t, 16>;

struct DeviceInfo {
    Backend backend = Backend::cpu;
    int index = 0;  ///< among the devices of its backend
    std::string name;
    std::uint64_t memory_bytes = 0;
    std::size_t shared_bytes = 0;  ///< the most shared memory that one team can have
    int warp = 1;                  ///< the kernels' WARP
    int threads = 0;               ///< of the CPU backend
    bool software = false;         ///< a GPU interface emulated on the CPU, such as lavapipe
    bool integrated = false;       ///< a GPU that shares the host's memory
    bool caps_loops = false;       ///< ends loops after 65,535 iterations, as lavapipe did before Mesa 25
    Uuid uuid{};
    bool has_doubles = true;
    bool has_wide_atomics = true;  ///< on 64-bit integers
    bool aliases_scratch = true;   ///< can address shared memory as both floats and quads
};

/// A whole allocation that a Vulkan device has exported. Whoever imports it takes over the file descriptor.
struct ExportedMemory {
    int descriptor = -1;
    std::size_t bytes = 0;
    std::uint32_t memory_type = 0;
};

/// Untyped device memory. Use Buffer.
class Memory {
public:
    virtual ~Memory() = default;
    /// The address that kernels use. The host may not dereference it.
    [[nodiscard]] virtual void* address() const = 0;
};

/// One GPU, or the CPU's cores. Its memory and queues keep it alive, and any thread may use it.
class Device : public std::enable_shared_from_this<Device> {
public:
    explicit Device(DeviceInfo info) : info_(std::move(info)) {}
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    [[nodiscard]] const DeviceInfo& info() const { return info_; }

    /// Uninitialised memory, aligned to at least 64 bytes. Throws Error if there is no room.
    virtual std::unique_ptr<Memory> allocate(std::size_t bytes) = 0;
    /// The first `bytes` of memory that was exported on a device with this device's UUID. Throws Error if the driver
    /// refuses.
    virtual std::unique_ptr<Memory> import_memory(const ExportedMemory& exported, std::size_t bytes);
    virtual std::unique_ptr<Queue> make_queue() = 0;
    /// Under CUDA, a queue on a stream that the caller owns. Other backends take only the null stream.
    virtual std::unique_ptr<Queue> borrow_stream(CudaStream stream);

private:
    DeviceInfo info_;
};

/// What one backend offers on this machine.
struct Survey {
    std::vector<DeviceInfo> devices;
    std::string problem;  ///< why there are no devices, or why some were left out
};

Survey survey(Backend backend);

/// Whether this process was forked from one that had started the backend's driver. The CPU is never lost.
bool is_lost_to_fork(Backend backend);
/// Throws Error if it was.
void require_unforked(Backend backend);

std::shared_ptr<Device> open_device(const DeviceChoice& choice = {});
/// A queue of the chosen device, on the chosen stream if there is one.
std::unique_ptr<Queue> open_queue(const DeviceChoice& choice);
/// The choice that gives this device again.
DeviceChoice choice_of(const Device& device, const DeviceChoice& asked = {});

}  // namespace trine

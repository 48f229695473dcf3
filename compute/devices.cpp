#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "compute/backends.h"
#include "compute/queue.h"

namespace trine {

#ifndef TRINE_CUDA
Survey survey_cuda() { return {.problem = "this build has no CUDA backend; install the CUDA Toolkit and rebuild"}; }
int current_cuda_device() { return 0; }
std::shared_ptr<Device> open_cuda(const DeviceInfo& /*info*/) { throw make_error("{}", survey_cuda().problem); }
#endif

#ifndef TRINE_VULKAN
Survey survey_vulkan() { return {.problem = "this build has no Vulkan backend; rebuild with TRINE_VULKAN=ON"}; }
std::shared_ptr<Device> open_vulkan(const DeviceInfo& /*info*/) { throw make_error("{}", survey_vulkan().problem); }
#endif

namespace {

constexpr Backend fastest_first[] = {Backend::cuda, Backend::vulkan, Backend::cpu};

/// A GPU's driver starts threads and maps memory when it first lists its devices. A forked child inherits neither.
struct GpuDriver {
    Survey survey;
    pid_t process = getpid();
};

const GpuDriver& driver_of(Backend backend) {
    if (backend == Backend::cuda) {
        static const GpuDriver cuda{survey_cuda()};
        return cuda;
    }
    static const GpuDriver vulkan{survey_vulkan()};
    return vulkan;
}

/// Under CUDA the caller's current device comes first, so that the processes of a job each keep to their own.
std::vector<DeviceInfo> ranked_in(Backend backend) {
    std::vector<DeviceInfo> devices = survey(backend).devices;
    const bool has_current = backend == Backend::cuda && !devices.empty() && !is_lost_to_fork(backend);
    const int current = has_current ? current_cuda_device() : -1;
    std::ranges::stable_sort(devices, {}, [&](const DeviceInfo& device) {
        return std::tuple(device.index != current, device.software, device.integrated);
    });
    return devices;
}

/// Lavapipe takes many seconds to compile a big kernel, so all its users share one device and that device's pipelines.
std::shared_ptr<Device> open_software_vulkan(const DeviceInfo& info) {
    static std::mutex mutex;
    static std::map<int, std::weak_ptr<Device>> opened;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Device> device = opened[info.index].lock();
    if (!device) opened[info.index] = device = open_vulkan(info);
    return device;
}

}  // namespace

std::string_view name_of(Backend backend) {
    switch (backend) {
        case Backend::cuda: return "cuda";
        case Backend::vulkan: return "vulkan";
        default: return "cpu";
    }
}

std::optional<Backend> parse_backend(std::string_view name) {
    for (const Backend backend : fastest_first) {
        if (name == name_of(backend)) return backend;
    }
    if (name == "auto") return std::nullopt;
    throw input_error("unknown backend '{}'; choose auto, cuda, vulkan or cpu", name);
}

Survey survey(Backend backend) { return backend == Backend::cpu ? survey_cpu() : driver_of(backend).survey; }

bool is_lost_to_fork(Backend backend) { return backend != Backend::cpu && driver_of(backend).process != getpid(); }

void require_unforked(Backend backend) {
    if (!is_lost_to_fork(backend)) return;
    throw make_error(
        "this process was forked after its parent had started {}, which a forked process cannot use; start processes "
        "with spawn, as in multiprocessing.get_context(\"spawn\"), or use the cpu backend",
        name_of(backend));
}

std::vector<DeviceInfo> ranked_devices(std::optional<Backend> backend) {
    if (backend) return ranked_in(*backend);
    std::vector<DeviceInfo> all;
    for (const Backend each : fastest_first) std::ranges::copy(ranked_in(each), back_inserter(all));
    return all;
}

// A backend's driver is started only if the faster backends have no device.
DeviceInfo choose_device(const DeviceChoice& choice) {
    for (const Backend backend : fastest_first) {
        if (choice.backend.value_or(backend) != backend) continue;
        for (const DeviceInfo& device : ranked_in(backend)) {
            if (choice.index.value_or(device.index) == device.index && (choice.backend || !device.software))
                return device;
        }
    }
    const int index = choice.index.value_or(0);
    if (!choice.backend) throw input_error("no backend has a device {}; `trine devices` lists them", index);
    const std::string_view name = name_of(*choice.backend);
    const Survey found = survey(*choice.backend);
    if (found.devices.empty()) throw input_error("the {} backend is not available: {}", name, found.problem);
    throw input_error("there is no {} device {}; `trine devices` lists them", name, index);
}

std::shared_ptr<Device> open_device(const DeviceChoice& choice) {
    const DeviceInfo info = choose_device(choice);
    require_unforked(info.backend);
    switch (info.backend) {
        case Backend::cuda: return open_cuda(info);
        case Backend::vulkan: return info.software ? open_software_vulkan(info) : open_vulkan(info);
        default: return open_cpu(choice.threads);
    }
}

std::unique_ptr<Memory> Device::import_memory(const ExportedMemory& exported, std::size_t /*bytes*/) {
    close(exported.descriptor);
    throw make_error("{} cannot share memory with a display", info_.name);
}

std::unique_ptr<Queue> Device::borrow_stream(CudaStream stream) {
    if (stream != nullptr) throw input_error("stream needs the cuda backend, and this is {}", name_of(info_.backend));
    return make_queue();
}

std::unique_ptr<Queue> open_queue(const DeviceChoice& choice) {
    const std::shared_ptr<Device> device = open_device(choice);
    return choice.stream ? device->borrow_stream(*choice.stream) : device->make_queue();
}

DeviceChoice choice_of(const Device& device, const DeviceChoice& asked) {
    return {device.info().backend, device.info().index, device.info().threads, asked.stream};
}

Error out_of_memory(const DeviceInfo& device, std::size_t bytes) {
    constexpr double gibibyte = 1 << 30;
    return make_error("out of memory on {} ({}): no room for a buffer of {:.2f} GiB; the device has {:.1f} GiB in all",
                      device.name, name_of(device.backend), double(bytes) / gibibyte,
                      double(device.memory_bytes) / gibibyte);
}

}  // namespace trine

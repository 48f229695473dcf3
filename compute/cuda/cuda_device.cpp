// The CUDA backend: a team is a block, a queue is a stream, and a sequence is a graph.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

#include <bit>

#include "compute/backends.h"
#include "compute/cuda/architectures.h"
#include "compute/queue.h"
#include "foundation/rounding.h"

namespace trine {
namespace {

constexpr int warp_size = 32;
constexpr std::size_t default_shared_bytes = 48 << 10;  // a kernel must opt in to more

/// Faults inside a kernel poison the whole process's context, so they get a message of their own.
bool loses_device(cudaError_t result) {
    return result == cudaErrorIllegalAddress || result == cudaErrorLaunchFailure || result == cudaErrorLaunchTimeout ||
           result == cudaErrorIllegalInstruction || result == cudaErrorMisalignedAddress ||
           result == cudaErrorECCUncorrectable || result == cudaErrorHardwareStackError;
}

[[noreturn]] void fail(cudaError_t result, std::string_view where) {
    cudaGetLastError();
    throw make_error("{} on {}: {}", loses_device(result) ? "the CUDA device was lost" : "CUDA failed", where,
                     cudaGetErrorString(result));
}

template <auto Destroy>
struct Destroyer {
    void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// The runtime has no call for this: it reports device 0 for a thread that has never used CUDA.
bool thread_has_context() {
    static const auto get_context =
        reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
    void* context = nullptr;
    get_context(&context);
    return context != nullptr;
}

/// Makes a device current on this thread, and then restores the caller's. A thread that has not used CUDA has none to
/// restore, and selecting device 0 for it would create a context there, which takes memory and may lock the GPU.
class CurrentDevice {
public:
    explicit CurrentDevice(const DeviceInfo& device) : callers_(device.index), own_(device.index) {
        const bool has_context = thread_has_context();
        if (has_context) cudaGetDevice(&callers_);  // if the device is lost, the next call says so and names the kernel
        if (has_context && own_ == callers_) return;
        if (const cudaError_t result = cudaSetDevice(own_); result != cudaSuccess) fail(result, device.name);
    }
    CurrentDevice(const CurrentDevice&) = delete;
    CurrentDevice& operator=(const CurrentDevice&) = delete;
    ~CurrentDevice() {
        if (own_ != callers_) cudaSetDevice(callers_);
    }

private:
    int callers_, own_;
};

class CudaMemory final : public Memory {
public:
    CudaMemory(const DeviceInfo& device, std::size_t bytes) {
        void* data = nullptr;
        const CurrentDevice current(device);
        const cudaError_t result = cudaMalloc(&data, bytes);
        if (result == cudaErrorMemoryAllocation) {
            cudaGetLastError();
            throw out_of_memory(device, bytes);
        }
        if (result != cudaSuccess) fail(result, device.name);
        data_.reset(data);
    }

    CudaMemory(const DeviceInfo& device, const ExportedMemory& exported, std::size_t bytes) {
        const cudaExternalMemoryHandleDesc handle{.type = cudaExternalMemoryHandleTypeOpaqueFd,
                                                  .handle = {.fd = exported.descriptor},
                                                  .size = exported.bytes};
        cudaExternalMemory_t imported = nullptr;
        const CurrentDevice current(device);
        cudaError_t result = cudaImportExternalMemory(&imported, &handle);
        if (result != cudaSuccess) {
            close(exported.descriptor);
            fail(result, device.name);
        }
        imported_.reset(imported);

        const cudaExternalMemoryBufferDesc part{.size = bytes};
        void* data = nullptr;
        result = cudaExternalMemoryGetMappedBuffer(&data, imported, &part);
        if (result != cudaSuccess) fail(result, device.name);
        data_.reset(data);
    }

    [[nodiscard]] void* address() const override { return data_.get(); }

private:
    Owned<cudaExternalMemory_t, cudaDestroyExternalMemory> imported_;
    Owned<void*, cudaFree> data_;
};

struct CudaSequence final : Sequence {
    Owned<cudaGraphExec_t, cudaGraphExecDestroy> graph;
};

class CudaQueue final : public Queue {
public:
    CudaQueue(std::shared_ptr<Device> owner, std::optional<CudaStream> borrowed) : Queue(std::move(owner)) {
        const CurrentDevice current(device().info());
        check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device().info().index));
        stream_ = borrowed.value_or(nullptr);
        if (!borrowed) {
            check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
            own_stream_.reset(stream_);
        }
        for (auto* event : {&start_, &stop_, &handover_}) {
            cudaEvent_t handle = nullptr;
            check(cudaEventCreateWithFlags(&handle, event == &handover_ ? cudaEventDisableTiming : cudaEventDefault));
            event->reset(handle);
        }
    }

    void run_after(CudaStream other) override { hand_over(other, stream()); }
    void run_before(CudaStream other) override { hand_over(stream(), other); }

private:
    void check(cudaError_t result) const {
        if (result != cudaSuccess) fail(result, error_context());
    }

    /// Converts to the stream, whose device is current for as long as this object lives.
    struct CurrentStream {
        CurrentDevice current;
        cudaStream_t handle;
        operator cudaStream_t() const { return handle; }  // NOLINT(google-explicit-constructor)
    };
    [[nodiscard]] CurrentStream stream() const { return {CurrentDevice(device().info()), stream_}; }

    void hand_over(cudaStream_t first, cudaStream_t then) {
        if (first == then) return;
        check(cudaEventRecord(handover_.get(), first));
        check(cudaStreamWaitEvent(then, handover_.get()));
    }

    void allow_all_shared_memory(const void* entry) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, entry));
        const auto most = int(device().info().shared_bytes - attributes.sharedSizeBytes);
        check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    }

    /// A small launch is spread over all multiprocessors, and only the teams that must share one share a block.
    [[nodiscard]] int teams_per_block_for(const Launch& work, std::size_t team_bytes, int teams_per_warp) const {
        constexpr int blocks_per_multiprocessor = 2;  // one alone could leave half of the shared memory idle
        const std::size_t block_bytes = device().info().shared_bytes / blocks_per_multiprocessor;
        const int warps = work.image->teams_per_block(teams_per_warp * team_bytes, block_bytes);
        return std::min(divide_up(work.grid.teams, multiprocessors_), warps > 1 ? teams_per_warp * warps : 1);
    }

    /// Whether the code has dialect/cuda.h's wait_for_previous_kernel. All kernels are built alike, so one decides.
    bool may_start_early(const void* entry) {
        constexpr int hopper = 90, first_runtime = 12030;  // earlier ones cannot record such a launch
        if (!starts_early_) {
            cudaFuncAttributes attributes{};
            check(cudaFuncGetAttributes(&attributes, entry));
            starts_early_ = attributes.ptxVersion >= hopper && CUDART_VERSION >= first_runtime;
        }
        return *starts_early_;
    }

    void launch(const Launch& work) override {
        const CurrentStream on = stream();
        const int teams_per_warp = work.grid.half_warps && work.image->cuda_halves != nullptr ? 2 : 1;
        const void* entry = teams_per_warp == 2 ? work.image->cuda_halves() : work.image->cuda();
        const std::size_t team_bytes = sizeof(float) * std::size_t(round_up(work.grid.scratch_floats, 4));
        const int teams_per_block = teams_per_block_for(work, team_bytes, teams_per_warp);
        const std::size_t scratch_bytes = teams_per_block * team_bytes;
        if (scratch_bytes > default_shared_bytes / 2) allow_all_shared_memory(entry);

        void* arguments[] = {const_cast<std::byte*>(work.arguments.data())};
        cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                  .val = {.programmaticStreamSerializationAllowed = 1}};
        const cudaLaunchConfig_t config{
            .gridDim = dim3(divide_up(work.grid.teams, teams_per_block)),
            .blockDim = dim3(work.image->team_size(warp_size / teams_per_warp), teams_per_block),
            .dynamicSmemBytes = scratch_bytes,
            .stream = on,
            .attrs = &early,
            .numAttrs = may_start_early(entry) ? 1U : 0U};
        check(cudaLaunchKernelExC(&config, entry, arguments));
    }

    double timed_launch(const Launch& work) override {
        check(cudaEventRecord(start_.get(), stream()));
        launch(work);
        check(cudaEventRecord(stop_.get(), stream()));
        wait();
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
        return 1e-3 * milliseconds;
    }

    void zero_bytes(Memory& memory, std::size_t bytes) override {
        check(cudaMemsetAsync(memory.address(), 0, bytes, stream()));
    }
    void copy_bytes(Memory& to, const Memory& from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to.address(), from.address(), bytes, cudaMemcpyDeviceToDevice, stream()));
    }
    void upload_bytes(Memory& to, std::span<const std::byte> from, std::size_t offset) override {
        std::byte* target = static_cast<std::byte*>(to.address()) + offset;
        check(cudaMemcpyAsync(target, from.data(), from.size(), cudaMemcpyHostToDevice, stream()));
        wait();
    }
    void download_bytes(std::span<std::byte> to, const Memory& from, std::size_t offset) override {
        const std::byte* source = static_cast<const std::byte*>(from.address()) + offset;
        check(cudaMemcpyAsync(to.data(), source, to.size(), cudaMemcpyDeviceToHost, stream()));
        wait();
    }
    void copy_foreign_bytes(Memory& to, std::span<const std::byte> from) override {
        check(cudaMemcpyAsync(to.address(), from.data(), from.size(), cudaMemcpyDefault, stream()));
    }
    void wait() override { check(cudaStreamSynchronize(stream())); }

    void begin_sequence() override { check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed)); }

    std::unique_ptr<Sequence> end_sequence() override {
        const CurrentStream on = stream();
        cudaGraph_t captured = nullptr;
        check(cudaStreamEndCapture(on, &captured));
        const Owned<cudaGraph_t, cudaGraphDestroy> graph(captured);
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0));
        auto sequence = std::make_unique<CudaSequence>();
        sequence->graph.reset(executable);
        return sequence;
    }

    void launch_sequence(const Sequence& sequence) override {
        check(cudaGraphLaunch(dynamic_cast<const CudaSequence&>(sequence).graph.get(), stream()));
    }

    cudaStream_t stream_ = nullptr;
    int multiprocessors_ = 1;
    std::optional<bool> starts_early_;
    Owned<cudaStream_t, cudaStreamDestroy> own_stream_;
    Owned<cudaEvent_t, cudaEventDestroy> start_, stop_, handover_;
};

class CudaDevice final : public Device {
public:
    using Device::Device;

    std::unique_ptr<Memory> allocate(std::size_t bytes) override { return std::make_unique<CudaMemory>(info(), bytes); }
    std::unique_ptr<Memory> import_memory(const ExportedMemory& exported, std::size_t bytes) override {
        return std::make_unique<CudaMemory>(info(), exported, bytes);
    }
    std::unique_ptr<Queue> make_queue() override {
        return std::make_unique<CudaQueue>(shared_from_this(), std::nullopt);
    }
    std::unique_ptr<Queue> borrow_stream(CudaStream stream) override {
        return std::make_unique<CudaQueue>(shared_from_this(), stream);
    }
};

std::string explain(cudaError_t result) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) return "no NVIDIA driver is installed";
    if (result == cudaErrorInitializationError) {
        return "CUDA failed to start, as it does in a process that was forked after using it; start processes with "
               "spawn";
    }
    if (result != cudaErrorInsufficientDriver) return cudaGetErrorString(result);
    return fmt::format("the NVIDIA driver supports CUDA {}, and this build needs CUDA {}; update the driver",
                       driver / 1000, CUDART_VERSION / 1000);
}

}  // namespace

int current_cuda_device() {
    int index = 0;
    if (const cudaError_t result = cudaGetDevice(&index); result != cudaSuccess) fail(result, "the current device");
    return index;
}

Survey survey_cuda() {
    int count = 0;
    if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
        return {.problem = explain(result)};
    }
    Survey found;
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp properties{};
        if (const cudaError_t result = cudaGetDeviceProperties(&properties, index); result != cudaSuccess) {
            found.problem = fmt::format("device {}: {}", index, cudaGetErrorString(result));
        } else if (const int gpu = 10 * properties.major + properties.minor;
                   !has_code_for(TRINE_CUDA_ARCHITECTURES, gpu, properties.integrated != 0)) {
            found.problem =
                fmt::format("this build has no code for {}; build with CUDAARCHS={}, or use the vulkan backend",
                            properties.name, gpu);
        } else {
            found.devices.push_back({.backend = Backend::cuda,
                                     .index = index,
                                     .name = properties.name,
                                     .memory_bytes = properties.totalGlobalMem,
                                     .shared_bytes = properties.sharedMemPerBlockOptin,
                                     .warp = warp_size,
                                     .integrated = properties.integrated != 0,
                                     .uuid = std::bit_cast<Uuid>(properties.uuid)});
        }
    }
    return found;
}

std::shared_ptr<Device> open_cuda(const DeviceInfo& info) { return std::make_shared<CudaDevice>(info); }

}  // namespace trine

// The CPU backend: a team is one OpenMP thread, and work runs as it is queued.
#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <new>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "compute/backends.h"
#include "compute/queue.h"
#include "foundation/host_memory.h"
#include "foundation/stopwatch.h"

namespace trine {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t max_scratch_bytes = std::size_t{1} << 30;

std::string processor_name() {
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(": ");
        if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "CPU";
}

/// The widest of the instruction sets that dialect/end.h builds and this processor has.
std::string_view simd_name() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl")) return "AVX-512";
    return __builtin_cpu_supports("avx2") ? "AVX2" : "SSE2";
#else
    return "baseline SIMD";
#endif
}

/// Flushes denormal floats to zero on this thread, as GPUs do. Decaying forces would otherwise become very slow.
class FlushDenormals {
#ifdef __x86_64__
public:
    FlushDenormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;
    ~FlushDenormals() { _mm_setcsr(saved_); }

private:
    static constexpr unsigned flush_results = 0x8000, flush_operands = 0x40;
    unsigned saved_ = _mm_getcsr();
#elif defined(__aarch64__)
public:
    FlushDenormals() {
        asm volatile("mrs %0, fpcr" : "=r"(saved_));
        set_control_register(saved_ | flush_to_zero);
    }
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;
    ~FlushDenormals() { set_control_register(saved_); }

private:
    static void set_control_register(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }

    static constexpr std::uint64_t flush_to_zero = 1 << 24;
    std::uint64_t saved_ = 0;
#endif
};

/// Large blocks all begin at the same place in a page, and so in the same set of the cache, which holds only about
/// eight lines. A kernel that walks along more arrays than that needs them to begin at different places.
std::size_t next_stagger(std::size_t bytes) {
    constexpr std::size_t page = 4096, large = 32 * page, stride = 5 * cache_line;
    static std::atomic<std::size_t> made = 0;
    return bytes < large ? 0 : made++ * stride % page;
}

/// Asks for huge pages wherever a whole one fits in the block, so that streaming through it seldom misses the TLB.
void prefer_huge_pages(void* data, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (std::align(huge_page, huge_page, data, bytes) != nullptr)
        madvise(data, bytes - bytes % huge_page, MADV_HUGEPAGE);
}

/// Linux grants more memory than it has and later kills the process, so the device counts its own allocations.
class CpuMemory final : public Memory {
public:
    CpuMemory(const DeviceInfo& device, std::size_t bytes) : bytes_(bytes), stagger_(next_stagger(bytes)) {
        if (in_use.fetch_add(bytes) + bytes <= device.memory_bytes) {
            data_ = operator new(bytes + stagger_, std::align_val_t(cache_line), std::nothrow);
        }
        if (data_ == nullptr) {
            in_use -= bytes;
            throw out_of_memory(device, bytes);
        }
        prefer_huge_pages(data_, bytes);
    }
    CpuMemory(const CpuMemory&) = delete;
    CpuMemory& operator=(const CpuMemory&) = delete;
    ~CpuMemory() override {
        operator delete(data_, std::align_val_t(cache_line));
        in_use -= bytes_;
    }

    [[nodiscard]] void* address() const override { return static_cast<std::byte*>(data_) + stagger_; }

private:
    static inline std::atomic<std::size_t> in_use = 0;
    std::size_t bytes_, stagger_;
    void* data_ = nullptr;
};

struct CpuSequence final : Sequence {
    std::vector<std::function<void()>> steps;
};

class CpuQueue final : public Queue {
public:
    using Queue::Queue;

private:
    void run_teams(const KernelImage& image, Grid grid, const void* arguments) {
        constexpr std::size_t line_floats = cache_line / sizeof(float);
        const int threads = grid.teams > 1 ? device().info().threads : 1;
        const std::size_t stride = (std::size_t(grid.scratch_floats) / line_floats + 1) * line_floats;
        if (scratch_.size() < stride * threads) scratch_ = Buffer<float>(device(), stride * threads);

        // OpenMP allocates for a region of one thread, and whenever the number of threads changes.
        if (threads == 1) {
            [[maybe_unused]] const FlushDenormals flush;
            for (int team = 0; team < grid.teams; ++team) image.cpu(arguments, team, scratch_.ptr().at);
            return;
        }
#pragma omp parallel num_threads(threads)
        {
            [[maybe_unused]] const FlushDenormals flush;
            float* scratch = scratch_.ptr().at + stride * omp_get_thread_num();
#pragma omp for schedule(guided) nowait
            for (int team = 0; team < grid.teams; ++team) image.cpu(arguments, team, scratch);
        }
    }

    void launch(const Launch& work) override {
        if (!recording()) return run_teams(*work.image, work.grid, work.arguments.data());
        sequence_->steps.emplace_back([this, image = work.image, grid = work.grid,
                                       arguments = std::vector(work.arguments.begin(), work.arguments.end())] {
            run_teams(*image, grid, arguments.data());
        });
    }

    double timed_launch(const Launch& work) override {
        const Stopwatch watch;
        launch(work);
        return watch.seconds();
    }

    template <class Step>
    void run_or_record(const Step& step) {
        if (!recording()) return step();
        sequence_->steps.emplace_back(step);
    }

    void zero_bytes(Memory& memory, std::size_t bytes) override {
        run_or_record([to = memory.address(), bytes] { std::memset(to, 0, bytes); });
    }
    void copy_bytes(Memory& to, const Memory& from, std::size_t bytes) override {
        run_or_record([target = to.address(), source = from.address(), bytes] { std::memmove(target, source, bytes); });
    }
    void upload_bytes(Memory& to, std::span<const std::byte> from, std::size_t offset) override {
        std::memcpy(static_cast<std::byte*>(to.address()) + offset, from.data(), from.size());
    }
    void download_bytes(std::span<std::byte> to, const Memory& from, std::size_t offset) override {
        std::memcpy(to.data(), static_cast<const std::byte*>(from.address()) + offset, to.size());
    }
    void copy_foreign_bytes(Memory& to, std::span<const std::byte> from) override {
        std::memmove(to.address(), from.data(), from.size());
    }
    void wait() override {}

    void begin_sequence() override { sequence_ = std::make_unique<CpuSequence>(); }
    std::unique_ptr<Sequence> end_sequence() override { return std::move(sequence_); }
    void launch_sequence(const Sequence& sequence) override {
        for (const auto& step : dynamic_cast<const CpuSequence&>(sequence).steps) step();
    }

    Buffer<float> scratch_;  // [thread, stride]
    std::unique_ptr<CpuSequence> sequence_;
};

class CpuDevice final : public Device {
public:
    using Device::Device;

    std::unique_ptr<Memory> allocate(std::size_t bytes) override { return std::make_unique<CpuMemory>(info(), bytes); }
    std::unique_ptr<Queue> make_queue() override { return std::make_unique<CpuQueue>(shared_from_this()); }
};

/// A forked child has none of its parent's threads, and GCC's OpenMP would wait for them for ever. So the forking
/// thread ends its thread pool first, and both processes start a new one at their next parallel region.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

DeviceInfo describe(int threads) {
    static const std::uint64_t memory_bytes = host_memory_bytes();
    return {.backend = Backend::cpu,
            .name = fmt::format("{}, {}", processor_name(), simd_name()),
            .memory_bytes = memory_bytes,
            .shared_bytes = max_scratch_bytes,
            .threads = threads};
}

}  // namespace

Survey survey_cpu() { return {.devices = {describe(omp_get_max_threads())}}; }

std::shared_ptr<Device> open_cpu(int threads) {
    if (threads < 0 || threads > max_threads)
        throw input_error("threads must be from 1 to {}, and is {}", max_threads, threads);
    if (threads == 0) threads = omp_get_max_threads();
    return std::make_shared<CpuDevice>(describe(threads));
}

}  // namespace trine

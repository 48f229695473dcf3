// Ordered work on one device.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "compute/buffer.h"
#include "compute/kernel.h"
#include "compute/pacer.h"

namespace trine {

struct Grid {
    int teams = 1;
    int scratch_floats = 0;  ///< the size of each team's `scratch`
    int repeats = 1;         ///< how many times each team does its work, such as a step, for the pacing of submissions
    bool half_warps =
        false;  ///< whether half a warp is enough for a team. Only CUDA acts on it, and rounds differently
};

struct KernelTime {
    std::int64_t launches = 0;
    double seconds = 0;
};

using KernelTimes = std::map<std::string, KernelTime>;

/// Work recorded once and replayed cheaply: a CUDA graph, or a reusable command buffer.
/// It belongs to the queue that recorded it, and must be destroyed first.
class Sequence {
public:
    virtual ~Sequence() = default;
};

/// Runs work in the order given; each piece sees all that earlier ones wrote. Work may not start
/// until the next start, upload, download or finish, which throw Error if it failed. One thread at a time.
class Queue {
public:
    explicit Queue(std::shared_ptr<Device> device) : device_(std::move(device)) {}
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    virtual ~Queue() = default;

    [[nodiscard]] Device& device() const { return *device_; }

    /// Timings and errors show `name`, which must be a string literal.
    template <class Arguments>
    void run(const char* name, Kernel<Arguments> kernel, Grid grid, const Arguments& arguments) {
        dispatch({name, kernel.image, grid, std::as_bytes(std::span(&arguments, 1))});
    }

    template <class T>
    void zero(Buffer<T>& buffer) {
        if (buffer.size() > 0) clear(buffer.memory(), buffer.bytes());
    }

    template <class T>
    void copy(Buffer<T>& to, const Buffer<T>& from) {
        require_room("copy", from.size(), to.size());
        if (from.size() > 0) copy_bytes(to.memory(), from.memory(), from.bytes());
    }

    /// Fills `to` from element `first` on, and waits.
    template <class T>
    void upload(Buffer<T>& to, std::span<const std::type_identity_t<T>> from, std::size_t first = 0) {
        require_live("upload");
        require_room("upload", first + from.size(), to.size());
        if (!from.empty()) upload_bytes(to.memory(), std::as_bytes(from), first * sizeof(T));
    }

    /// A new buffer holding `values`.
    template <class T>
    Buffer<T> upload(const std::vector<T>& values) {
        Buffer<T> buffer(device(), values.size());
        upload(buffer, values);
        return buffer;
    }

    /// Fills the front of `to` from an address on this device, and does not wait. Not under Vulkan.
    template <class T>
    void copy_foreign(Buffer<T>& to, std::span<const std::type_identity_t<T>> from) {
        require_live("copy foreign memory");
        require_room("copy", from.size(), to.size());
        if (!from.empty()) copy_foreign_bytes(to.memory(), std::as_bytes(from));
    }

    /// Reads from element `first` on, once earlier work is done.
    template <class T>
    void download(std::span<std::type_identity_t<T>> to, const Buffer<T>& from, std::size_t first = 0) {
        require_live("download");
        require_room("download", first + to.size(), from.size());
        if (!to.empty()) download_bytes(std::as_writable_bytes(to), from.memory(), first * sizeof(T));
    }

    template <class T>
    std::vector<T> download(const Buffer<T>& from) {
        std::vector<T> values(from.size());
        download(values, from);
        return values;
    }

    /// Submits the queued work to the device. It may wait for the work before the previous call.
    virtual void start() {}
    void finish();

    /// The most `repeats` that a launch of so many teams should have, if a submission is to stay short.
    template <class Arguments>
    [[nodiscard]] int repeats_that_fit(Kernel<Arguments> kernel, int teams) const {
        return pacer ? pacer->repeats_that_fit(work_of(kernel.image, {teams})) : INT_MAX;
    }
    std::optional<Pacer> pacer;    ///< under Vulkan
    std::int64_t submissions = 0;  ///< so far, under Vulkan

    /// Under CUDA: this queue's later work waits for the stream's work so far, or the reverse.
    virtual void run_after(CudaStream /*stream*/) {}
    virtual void run_before(CudaStream /*stream*/) {}

    /// Records the calls to run, zero and copy that `work` makes, with their arguments, without running them.
    std::unique_ptr<Sequence> record(const std::function<void()>& work);
    void replay(const Sequence& sequence);

    /// While on, each launch outside a sequence is waited for and timed by the device's own clock.
    void time_kernels(bool on) { timing_ = on; }
    [[nodiscard]] const KernelTimes& kernel_times() const { return times_; }
    /// Returns the times, and resets them.
    KernelTimes take_kernel_times() { return std::exchange(times_, {}); }

protected:
    struct Launch {
        const char* name;
        const KernelImage* image;
        Grid grid;
        std::span<const std::byte> arguments;
    };

    /// A launch of few teams leaves most of a GPU idle, and so takes as long as a larger one.
    static Pacer::Work work_of(const KernelImage* image, Grid grid) {
        constexpr int fewest_teams = 64;
        return {image, double(std::max(grid.teams, fewest_teams)) * std::max(grid.repeats, 1)};
    }

    [[nodiscard]] bool recording() const { return recording_; }
    /// Names the device and the latest launch, for error messages.
    [[nodiscard]] std::string error_context() const;

    virtual void launch(const Launch& launch) = 0;
    virtual double timed_launch(const Launch& launch) = 0;
    virtual void zero_bytes(Memory& memory, std::size_t bytes) = 0;
    virtual void copy_bytes(Memory& to, const Memory& from, std::size_t bytes) = 0;
    virtual void upload_bytes(Memory& to, std::span<const std::byte> from, std::size_t offset) = 0;
    virtual void download_bytes(std::span<std::byte> to, const Memory& from, std::size_t offset) = 0;
    virtual void copy_foreign_bytes(Memory& to, std::span<const std::byte> from) = 0;
    virtual void wait() = 0;
    virtual void begin_sequence() = 0;
    virtual std::unique_ptr<Sequence> end_sequence() = 0;
    virtual void launch_sequence(const Sequence& sequence) = 0;

private:
    void dispatch(const Launch& work);
    void clear(Memory& memory, std::size_t bytes);
    void require_live(const char* action) const;
    static void require_room(const char* action, std::size_t wanted, std::size_t size);

    std::shared_ptr<Device> device_;
    KernelTimes times_;
    const char* latest_launch_ = nullptr;
    bool timing_ = false;
    bool recording_ = false;
};

}  // namespace trine

// Sharing device memory with other libraries through DLPack, and ordering our work with that of their CUDA streams.
#pragma once

#include "apps/python/core/bindings.h"
#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine::python {

/// DLPack and CUDA both give the default stream the handle 1. Trine also takes 0 for it.
inline CudaStream stream_of(std::uintptr_t handle) {
    return handle == 1 ? nullptr : reinterpret_cast<CudaStream>(handle);  // NOLINT(performance-no-int-to-ptr)
}

bool is_contiguous(const auto& array) {
    std::int64_t stride = 1;
    for (std::size_t axis = array.ndim(); axis-- > 0 && array.size() > 0; stride *= std::int64_t(array.shape(axis))) {
        if (array.shape(axis) > 1 && array.stride(axis) != stride) return false;
    }
    return true;
}

/// The elements of another library's array. Throws InputError, naming it, unless they are contiguous float32.
inline std::span<const float> imported_floats(std::string_view name, const nb::ndarray<nb::ro>& source) {
    if (source.dtype() != nb::dtype<float>()) throw input_error("{} must be float32 when it is on the GPU", name);
    if (!is_contiguous(source)) throw input_error("{} must be contiguous when it is on the GPU", name);
    return {static_cast<const float*>(source.data()), source.size()};
}

/// A Python object with `__dlpack__`, which refers to our memory without a copy.
using View = nb::ndarray<nb::array_api>;

/// A contiguous array in device memory.
struct DeviceArray {
    const void* data = nullptr;
    std::vector<std::size_t> shape;
    nb::dlpack::dtype type = nb::dtype<float>();
};

/// Like Guarded, for an object that exports views of its memory. While a view lives, our work and the work on the
/// consumer's stream run in the order in which they were queued.
template <class T>
class Exporter {
public:
    /// `stream` is the one on which `arguments` tell the object to work.
    template <class... Arguments>
    explicit Exporter(CudaStream stream, const Arguments&... arguments)
        : value_(std::make_unique<T>(arguments...)), stream_(stream) {}

    [[nodiscard]] const DeviceChoice& device() const { return value_.device(); }
    /// Call it only within `use`.
    [[nodiscard]] bool has_views() const { return view_count_ > 0; }

    /// Releases the GIL, locks the object, and returns `work(object)`.
    auto use(const auto& work) {
        const nb::gil_scoped_release released;
        T& value = value_.get();
        const std::scoped_lock lock(mutex_);
        for (const auto& [stream, views] : consumers_) value.run_after(stream);
        if constexpr (std::is_void_v<decltype(work(value))>) {
            work(value);
            make_consumers_wait();
        } else {
            auto result = work(value);
            make_consumers_wait();
            return result;
        }
    }

    /// A view of the DeviceArray that `locate(object)` returns. It keeps this object alive, and `owner` too.
    View view(std::optional<std::uintptr_t> stream, const auto& locate, nb::object owner = {}) {
        auto registration = std::make_unique<Registration>(*this, std::move(owner));
        const DeviceArray array = use([&](T& value) {
            DeviceArray located = locate(value);
            registration->begin(stream ? stream_of(*stream) : stream_);
            return located;
        });
        const nb::capsule deleter(registration.release(),
                                  [](void* ended) noexcept { delete static_cast<Registration*>(ended); });
        const bool cuda = device().backend == Backend::cuda;
        return {const_cast<void*>(array.data),
                array.shape.size(),
                array.shape.data(),
                deleter,
                nullptr,
                array.type,
                cuda ? nb::device::cuda::value : nb::device::cpu::value,
                cuda ? device().index.value_or(0) : 0};
    }

private:
    /// Counts one view and its stream, for as long as the view lives.
    class Registration {
    public:
        Registration(Exporter& exporter, nb::object owner)
            : reference_(nb::find(exporter)), owner_(std::move(owner)), exporter_(exporter) {}
        Registration(const Registration&) = delete;
        Registration& operator=(const Registration&) = delete;
        ~Registration() {
            if (stream_) exporter_.end_view(*stream_);
        }

        void begin(CudaStream stream) {
            if (stream != exporter_.stream_) ++exporter_.consumers_[stream];
            ++exporter_.view_count_;
            stream_ = stream;
        }

    private:
        nb::object reference_, owner_;
        Exporter& exporter_;
        std::optional<CudaStream> stream_;
    };

    void make_consumers_wait() {
        for (const auto& [stream, views] : consumers_) value_.get().run_before(stream);
    }

    /// This does not release the GIL, because it may run while the interpreter shuts down. It cannot deadlock, since no
    /// holder of the mutex needs the GIL.
    void end_view(CudaStream stream) noexcept {
        if (value_.is_lost()) return;
        const std::scoped_lock lock(mutex_);
        TRINE_ASSERT(view_count_ > 0);
        --view_count_;
        const auto consumer = consumers_.find(stream);
        if (consumer == consumers_.end()) return;
        if (--consumer->second == 0) consumers_.erase(consumer);
        try {
            value_.get().run_after(stream);  // the consumer's work on the view may not have run yet
        } catch (const Error&) {             // NOLINT(bugprone-empty-catch): a lost device fails the next call too
        }
    }

    std::mutex mutex_;
    OnDevice<T> value_;
    CudaStream stream_;
    std::map<CudaStream, int> consumers_;  ///< the number of live views on each stream other than ours
    int view_count_ = 0;
};

}  // namespace trine::python

// Lending device memory to other libraries, through DLPack.
#pragma once

#include "apps/python/core/bindings.h"
#include "foundation/error.h"

namespace trine::python {

/// DLPack and CUDA both call the default stream 1, and 0 means the same to us.
inline CudaStream stream_of(std::uintptr_t handle) {
    return handle == 1 ? nullptr : reinterpret_cast<CudaStream>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// Throws InputError unless they are contiguous float32.
inline std::span<const float> borrowed_floats(const std::string& name, const nb::ndarray<nb::ro>& source) {
    if (source.dtype() != nb::dtype<float>()) throw input_error("{} must be float32 when it is on the GPU", name);
    std::int64_t stride = 1;
    for (std::size_t axis = source.ndim(); axis-- > 0 && source.size() > 0;
         stride *= std::int64_t(source.shape(axis))) {
        if (source.shape(axis) > 1 && source.stride(axis) != stride)
            throw input_error("{} must be contiguous when it is on the GPU", name);
    }
    return {static_cast<const float*>(source.data()), source.size()};
}

using View = nb::ndarray<nb::array_api>;

struct Extent {
    const void* data = nullptr;
    std::vector<std::size_t> shape;
    nb::dlpack::dtype type = nb::dtype<float>();
};

/// An object whose memory other libraries borrow. While a view lives, our work takes turns with that of its stream.
template <class T>
class Lent {
public:
    /// `stream` is the one that the arguments tell the object to work on.
    template <class... Arguments>
    explicit Lent(CudaStream stream, const Arguments&... arguments)
        : value_(arguments...), device_(value_.device()), stream_(stream) {}

    [[nodiscard]] const DeviceChoice& device() const { return device_; }
    /// Only within `use`.
    [[nodiscard]] bool has_views() const { return views_ > 0; }

    /// Waits its turn and does the work, both without the GIL.
    void use(const auto& work) {
        const nb::gil_scoped_release released;
        const std::scoped_lock lock(mutex_);
        for (const auto& [stream, views] : borrowers_) value_.run_after(stream);
        work(value_);
        for (const auto& [stream, views] : borrowers_) value_.run_before(stream);
    }

    /// Of the Extent that `locate` returns. The view keeps this object alive, and `holder` too.
    View view(std::optional<std::uintptr_t> stream, const auto& locate, nb::object holder = {}) {
        auto loan = std::make_unique<Loan>(*this, std::move(holder));
        Extent extent;
        use([&](T& value) {
            extent = locate(value);
            loan->open(stream ? stream_of(*stream) : stream_);
        });
        const nb::capsule owner(loan.release(), [](void* ended) noexcept { delete static_cast<Loan*>(ended); });
        const bool cuda = device_.backend == Backend::cuda;
        return {const_cast<void*>(extent.data),
                extent.shape.size(),
                extent.shape.data(),
                owner,
                nullptr,
                extent.type,
                cuda ? nb::device::cuda::value : nb::device::cpu::value,
                cuda ? device_.index.value_or(0) : 0};
    }

private:
    class Loan {
    public:
        Loan(Lent& lender, nb::object holder)
            : reference_(nb::find(lender)), holder_(std::move(holder)), lender_(lender) {}
        Loan(const Loan&) = delete;
        Loan& operator=(const Loan&) = delete;
        ~Loan() {
            if (stream_) lender_.take_back(*stream_);
        }

        void open(CudaStream stream) {
            if (stream != lender_.stream_) ++lender_.borrowers_[stream];
            ++lender_.views_;
            stream_ = stream;
        }

    private:
        nb::object reference_, holder_;
        Lent& lender_;
        std::optional<CudaStream> stream_;
    };

    /// The GIL stays as it is, because this may run while the interpreter shuts down. No holder of the lock needs it.
    void take_back(CudaStream stream) noexcept {
        const std::scoped_lock lock(mutex_);
        --views_;
        const auto borrower = borrowers_.find(stream);
        if (borrower == borrowers_.end()) return;
        if (--borrower->second == 0) borrowers_.erase(borrower);
        try {
            value_.run_after(stream);  // what it queued on the view may not have run yet
        } catch (const Error&) {       // NOLINT(bugprone-empty-catch): a lost device fails the next call too
        }
    }

    std::mutex mutex_;
    T value_;
    DeviceChoice device_;
    CudaStream stream_;
    std::map<CudaStream, int> borrowers_;  ///< the views on each other stream than ours
    int views_ = 0;
};

}  // namespace trine::python

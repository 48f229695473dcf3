// The private module trine.lib._core, which binds the public C++ API. The build generates its stub, _core.pyi, from
// the C++ signatures. Structs cross as dictionaries of their members, and most enumerations as strings.
// The Python package checks shapes and types first, so arrays arrive here as contiguous float32.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>
#include <thread>

#include "compute/device.h"
#include "trine/physics.h"

namespace trine::python {

namespace nb = nanobind;

template <class T>
using HostArray = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

// Python objects whose types the stub states in full.
template <class T>
using NumpyArray = nb::typed<nb::object, nb::ndarray<nb::numpy, T>>;
template <class... T>
using Tuple = nb::typed<nb::tuple, T...>;
template <class T>
using List = nb::typed<nb::list, T>;

template <class T>
std::span<T> span_of(const HostArray<T>& array) {
    return {array.data(), array.size()};
}

/// A NumPy array that owns a copy.
template <class T>
NumpyArray<T> to_numpy(const T* values, std::initializer_list<std::size_t> shape) {
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(values), shape).cast(nb::rv_policy::copy);
}

/// Replaces invalid bytes, because a path or a name from a file need not be UTF-8.
inline nb::object to_text(std::string_view bytes) {
    return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

inline List<nb::str> to_texts(const std::vector<std::string>& notes) {
    nb::list texts;
    for (const std::string& note : notes) texts.append(to_text(note));
    return texts;
}

/// A NumPy array that takes ownership of the vector, whose items consist of `Scalar`s.
template <class Scalar = float, class T>
NumpyArray<Scalar> adopt(std::vector<T> values, const std::vector<std::size_t>& shape) {
    auto* kept = new std::vector<T>(std::move(values));
    const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
    return nb::ndarray<nb::numpy, Scalar>(kept->data(), shape.size(), shape.data(), owner).cast();
}

/// [3, world]: the flags `diverged`, `overflowed` and `unconverged`.
inline NumpyArray<bool> to_numpy(std::span<const Trouble> trouble) {
    std::vector<std::uint8_t> flags;
    for (const Trouble world : trouble) flags.push_back(world.diverged);
    for (const Trouble world : trouble) flags.push_back(world.overflowed);
    for (const Trouble world : trouble) flags.push_back(world.unconverged);
    return to_numpy(flags.data(), {3, trouble.size()}).attr("astype")("bool");
}

/// Releases the GIL during the work, which must not touch Python objects.
auto without_gil(const auto& work) {
    const nb::gil_scoped_release released;
    return work();
}

/// For long work without the GIL: runs Python's signal handlers, and throws if one raises, as that of Ctrl-C does.
inline void check_signals() {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// Owns an object that works on a device. In a forked child, one on a GPU raises an error when it is used, and is never
/// destroyed, since that would hang or free the parent's memory.
template <class T>
class OnDevice {
public:
    OnDevice(std::unique_ptr<T> value, const DeviceChoice& device) : value_(std::move(value)), device_(device) {}
    explicit OnDevice(std::unique_ptr<T> value) : value_(std::move(value)), device_(value_->device()) {}
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice() {
        if (is_lost()) std::ignore = value_.release();
    }

    [[nodiscard]] const DeviceChoice& device() const { return device_; }
    [[nodiscard]] bool is_lost() const { return is_lost_to_fork(device_.backend.value_or(Backend::cpu)); }
    [[nodiscard]] T& get() const {
        require_unforked(device_.backend.value_or(Backend::cpu));
        return *value_;
    }

private:
    std::unique_ptr<T> value_;
    DeviceChoice device_;
};

/// A mutex around an object that is not thread-safe, so that Python threads may share it.
template <class T>
class Guarded {
public:
    template <class... Arguments>
    explicit Guarded(const Arguments&... arguments) : value_(std::make_unique<T>(arguments...)) {}
    explicit Guarded(std::unique_ptr<T> value) : value_(std::move(value)) {}

    /// Releases the GIL, locks the object, and returns `work(object)`.
    template <class Work>
    auto use(const Work& work) {
        const nb::gil_scoped_release released;
        T& value = value_.get();
        if (user_ == std::this_thread::get_id()) throw InputError("an object cannot be used from its own callback");
        const std::scoped_lock lock(mutex_);
        user_ = std::this_thread::get_id();
        const auto release = [](std::atomic<std::thread::id>* user) { *user = std::thread::id(); };
        const std::unique_ptr<std::atomic<std::thread::id>, decltype(release)> in_use(&user_);
        return work(value);
    }

private:
    std::mutex mutex_;
    std::atomic<std::thread::id> user_;
    OnDevice<T> value_;
};

/// Binds a method of the object that `Holder`, a Guarded or an Exporter, holds. The call is made within `use`.
template <class Holder, class Result, class T, class... Arguments>
auto locked(Result (T::*method)(Arguments...)) {
    return [method](Holder& self, Arguments... arguments) {
        return self.use([&](T& value) { return (value.*method)(arguments...); });
    };
}

template <class Holder, class Result, class T, class... Arguments>
auto locked(Result (T::*method)(Arguments...) const) {
    return [method](Holder& self, Arguments... arguments) {
        return self.use([&](const T& value) { return (value.*method)(arguments...); });
    };
}

void bind_fields(nb::module_& module);
void bind_model(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_xla(nb::module_& module);
void bind_control(nb::module_& module);
void bind_splats(nb::module_& module);
void bind_renderer(nb::module_& module);
void bind_training(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_plasma(nb::module_& module);
void bind_tokamak(nb::module_& module);

}  // namespace trine::python

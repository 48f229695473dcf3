// The private module trine.lib._core, whose interface is in trine/lib/_core.pyi.
// The Python package checks shapes and types first, so arrays arrive here as contiguous float32.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "trine/physics.h"

namespace trine::python {

namespace nb = nanobind;

template <class T>
using HostArray = nb::ndarray<T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<T> span_of(const HostArray<T>& array) {
    return {array.data(), array.size()};
}

/// A NumPy array that owns a copy.
template <class T>
nb::object to_numpy(const T* values, std::initializer_list<std::size_t> shape) {
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(values), shape).cast(nb::rv_policy::copy);
}

/// A path, or a name from a file, need not be UTF-8.
inline nb::object to_text(std::string_view bytes) {
    return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}

inline nb::list to_texts(const std::vector<std::string>& notes) {
    nb::list texts;
    for (const std::string& note : notes) texts.append(to_text(note));
    return texts;
}

/// A NumPy array that takes over the vector, whose items are made of `Scalar`s.
template <class Scalar = float, class T>
nb::object adopt(std::vector<T> values, const std::vector<std::size_t>& shape) {
    auto* kept = new std::vector<T>(std::move(values));
    const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
    return nb::ndarray<nb::numpy, Scalar>(kept->data(), shape.size(), shape.data(), owner).cast();
}

/// [diverged or overflowed, world]
inline nb::object to_numpy(std::span<const Trouble> trouble) {
    std::vector<std::uint8_t> flags;
    for (const Trouble world : trouble) flags.push_back(world.diverged);
    for (const Trouble world : trouble) flags.push_back(world.overflowed);
    return to_numpy(flags.data(), {2, trouble.size()}).attr("astype")("bool");
}

/// The work must not touch Python.
auto without_gil(const auto& work) {
    const nb::gil_scoped_release released;
    return work();
}

/// An object for one thread at a time, which Python threads may share all the same.
template <class T>
class Guarded {
public:
    template <class... Arguments>
    explicit Guarded(const Arguments&... arguments) : value_(arguments...) {}

    /// Waits its turn and does the work, both without the GIL.
    template <class Work>
    auto use(const Work& work) {
        const nb::gil_scoped_release released;
        const std::scoped_lock lock(mutex_);
        return work(value_);
    }

private:
    std::mutex mutex_;
    T value_;
};

void bind_model(nb::module_& module);
void bind_worlds(nb::module_& module);
void bind_control(nb::module_& module);
void bind_splats(nb::module_& module);
void bind_renderer(nb::module_& module);
void bind_cameras(nb::module_& module);
void bind_plasma(nb::module_& module);
void bind_tokamak(nb::module_& module);

}  // namespace trine::python

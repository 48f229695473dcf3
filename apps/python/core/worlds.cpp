#include "apps/python/core/keywords.h"
#include "compute/error.h"

namespace trine::python {
namespace {

/// DLPack and CUDA both call the default stream 1, and 0 means the same to us.
CudaStream stream_of(std::uintptr_t handle) {
    return handle == 1 ? nullptr : reinterpret_cast<CudaStream>(handle);  // NOLINT(performance-no-int-to-ptr)
}

/// Worlds whose memory other libraries borrow. While a view lives, our work takes turns with that of its stream.
class LentWorlds {
public:
    LentWorlds(const Model& model, const WorldsOptions& options)
        : worlds_(model, options), stream_(options.simulation.device.stream) {}

    /// Waits its turn and does the work, both without the GIL.
    void use(const auto& work) {
        const nb::gil_scoped_release released;
        const std::scoped_lock lock(mutex_);
        for (const auto& [stream, views] : borrowers_) worlds_.run_after(stream);
        work(worlds_);
        for (const auto& [stream, views] : borrowers_) worlds_.run_before(stream);
    }

    void lend(CudaStream stream) {
        use([&](Worlds&) {
            if (stream != stream_) ++borrowers_[stream];
        });
    }

    void take_back(CudaStream stream) noexcept {
        // The GIL stays as it is, because this may run while the interpreter shuts down. No holder of the lock needs
        // it.
        const std::scoped_lock lock(mutex_);
        const auto borrower = borrowers_.find(stream);
        if (borrower == borrowers_.end()) return;
        if (--borrower->second == 0) borrowers_.erase(borrower);
        try {
            worlds_.run_after(stream);  // what it queued on the view may not have run yet
        } catch (const Error&) {        // NOLINT(bugprone-empty-catch): a lost device fails the next call too
        }
    }

private:
    std::mutex mutex_;
    Worlds worlds_;
    std::optional<CudaStream> stream_;
    std::map<CudaStream, int> borrowers_;
};

/// Owned by a view. Its reference keeps the worlds alive.
class Loan {
public:
    Loan(LentWorlds& worlds, std::optional<std::uintptr_t> stream)
        : owner_(nb::find(worlds)), worlds_(worlds), stream_(stream) {
        if (stream_) worlds_.lend(stream_of(*stream_));
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
        if (stream_) worlds_.take_back(stream_of(*stream_));
    }

private:
    nb::object owner_;
    LentWorlds& worlds_;
    std::optional<std::uintptr_t> stream_;
};

void construct(LentWorlds* self, const Model& model, int count, std::uintptr_t stream, const nb::dict& simulation) {
    WorldsOptions options{.count = count, .simulation = from_keywords<SimulationOptions>(simulation)};
    options.simulation.device.stream = stream_of(stream);
    without_gil([&] { new (self) LentWorlds(model, options); });
}

DeviceChoice device_of(LentWorlds& self) {
    DeviceChoice device;
    self.use([&](Worlds& worlds) { device = worlds.device(); });
    return device;
}

nb::ndarray<nb::array_api, float> view(LentWorlds& self, const std::string& name, const std::vector<std::size_t>& shape,
                                       std::optional<std::uintptr_t> stream) {
    float* data = nullptr;
    self.use([&](Worlds& worlds) { data = worlds.device_data(field_named(name)); });
    const nb::capsule owner(new Loan(self, stream), [](void* loan) noexcept { delete static_cast<Loan*>(loan); });
    const DeviceChoice device = device_of(self);
    const bool cuda = device.backend == Backend::cuda;
    return {data,
            shape.size(),
            shape.data(),
            owner,
            nullptr,
            nb::dtype<float>(),
            cuda ? nb::device::cuda::value : nb::device::cpu::value,
            cuda ? device.index.value_or(0) : 0};
}

/// The capsule comes from the __dlpack__ of an array on our GPU, which was told our stream.
void write_from_device(LentWorlds& self, const std::string& name, const std::vector<std::size_t>& shape,
                       nb::handle capsule) {
    const auto source = nb::cast<nb::ndarray<nb::ro>>(capsule);
    const std::vector<std::size_t> extents(source.shape_ptr(), source.shape_ptr() + source.ndim());
    if (extents != shape) {
        const auto text = [](const auto& sizes) { return std::string(nb::repr(nb::tuple(nb::cast(sizes))).c_str()); };
        throw input_error("{} must have shape {}, and has {}", name, text(shape), text(extents));
    }
    if (source.dtype() != nb::dtype<float>()) throw input_error("{} must be float32 when it is on the GPU", name);
    if (source.size() == 0) return;
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= std::int64_t(shape[axis])) {
        if (shape[axis] > 1 && source.stride(axis) != stride)
            throw input_error("{} must be contiguous when it is on the GPU", name);
    }
    self.use([&](Worlds& worlds) {
        worlds.write_from_device(field_named(name), {static_cast<const float*>(source.data()), source.size()});
        // DLPack does not tell us on which stream the source will next be changed or freed.
        worlds.finish();
    });
}

void restore(LentWorlds& self, const nb::dict& keywords, const std::optional<std::vector<int>>& chosen) {
    const auto state = from_keywords<State>(keywords);
    self.use([&](Worlds& worlds) { chosen ? worlds.restore(state, *chosen) : worlds.restore(state); });
}

nb::object trouble(LentWorlds& self) {
    std::vector<Trouble> found;
    self.use([&](Worlds& worlds) { found = worlds.trouble(); });
    return to_numpy(found);
}

}  // namespace

void bind_worlds(nb::module_& module) {
    nb::class_<LentWorlds>(module, "Worlds")
        .def("__init__", construct)
        .def("device", [](LentWorlds& self) { return to_python(device_of(self)); })
        .def("step", [](LentWorlds& self) { self.use([](Worlds& worlds) { worlds.step(); }); })
        .def("forward", [](LentWorlds& self) { self.use([](Worlds& worlds) { worlds.forward(); }); })
        .def("read",
             [](LentWorlds& self, const std::string& name, const HostArray<float>& values) {
                 self.use([&](Worlds& worlds) { worlds.read(field_named(name), span_of(values)); });
             })
        .def("write",
             [](LentWorlds& self, const std::string& name, const HostArray<const float>& values) {
                 self.use([&](Worlds& worlds) { worlds.write(field_named(name), span_of(values)); });
             })
        .def("write_from_device", write_from_device)
        .def("view", view, nb::arg(), nb::arg(), nb::arg().none())
        .def("restore", restore, nb::arg(), nb::arg().none())
        .def("trouble", trouble);
}

}  // namespace trine::python

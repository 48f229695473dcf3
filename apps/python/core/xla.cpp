// A step as a pure function, which XLA calls through its foreign function interface.
//
//   operands    the states [world, state_size], and then each model field [1 or world, size]
//   results     the new states, and then each output [world, size]
//   attributes  `function`, an index that add_xla_function gave; and `steps`, which is 0 for `forward`
#include <deque>

#include "apps/python/core/dlpack.h"
#include "apps/python/core/keywords.h"
#include "apps/python/core/xla_ffi.h"

namespace trine::python {
namespace {

constexpr unsigned whole_state = state_time | state_qpos | state_qvel | state_act | state_warmstart | state_ctrl |
                                 state_qfrc_applied | state_xfrc_applied | state_eq_active | state_mocap_pos |
                                 state_mocap_quat;

/// Its worlds are only a workspace, made on each device at the first call there.
class XlaFunction {
public:
    XlaFunction(Model model, WorldsOptions options, std::vector<ModelField> parameters, std::vector<Field> outputs)
        : model_(std::move(model)),
          options_(std::move(options)),
          parameters_(std::move(parameters)),
          outputs_(std::move(outputs)) {}

    void call(const xla::CallFrame& frame, int steps, Backend backend, int device, CudaStream stream) {
        const std::scoped_lock lock(mutex_);
        Worlds& worlds = worlds_on(backend, device);
        xla::Buffer *const *operands = frame.operands.buffers, *const *results = frame.results.buffers;
        const std::size_t size = std::size_t(worlds.count()) * worlds.state_size(whole_state);

        worlds.run_after(stream);
        for (std::size_t i = 0; i < parameters_.size(); ++i)
            worlds.use_memory(parameters_[i], operands[1 + i]->data, int(operands[1 + i]->shape[0]));
        for (std::size_t i = 0; i < outputs_.size(); ++i) worlds.use_memory(outputs_[i], results[1 + i]->data);
        worlds.reset({}, Location::device);
        worlds.set_state({static_cast<const float*>(operands[0]->data), size}, whole_state, {}, Location::device);
        steps > 0 ? worlds.step(steps) : worlds.forward();
        worlds.get_state({static_cast<float*>(results[0]->data), size}, whole_state, {}, Location::device);
        backend == Backend::cuda ? worlds.run_before(stream) : worlds.finish();
    }

private:
    Worlds& worlds_on(Backend backend, int device) {
        options_.simulation.device.backend = backend;
        options_.simulation.device.index = device;
        return worlds_.try_emplace({backend, device}, model_, options_).first->second;
    }

    Model model_;
    WorldsOptions options_;
    std::vector<ModelField> parameters_;
    std::vector<Field> outputs_;
    std::mutex mutex_;
    std::map<std::pair<Backend, int>, Worlds> worlds_;
};

/// Never destroyed, because XLA may keep a program that calls a function until the process ends.
struct XlaFunctions {
    static XlaFunctions& all() {
        static auto* const functions = new XlaFunctions;
        return *functions;
    }

    XlaFunction& at(std::int64_t index) {
        const std::scoped_lock lock(mutex);
        return functions.at(index);
    }

    std::mutex mutex;
    std::deque<XlaFunction> functions;
};

std::size_t add_xla_function(const Model& model, int count, const nb::dict& simulation,
                             std::vector<ModelField> parameters, std::vector<Field> outputs) {
    WorldsOptions options{
        .count = count, .simulation = from_keywords<SimulationOptions>(simulation), .poses = false, .shows_nan = true};
    auto& [mutex, functions] = XlaFunctions::all();
    const std::scoped_lock lock(mutex);
    functions.emplace_back(model, std::move(options), std::move(parameters), std::move(outputs));
    return functions.size() - 1;
}

template <Backend backend>
xla::Error* handle(xla::CallFrame* frame) {
    if (frame->extensions != nullptr && frame->extensions->type == xla::metadata_extension) {
        auto* const metadata = reinterpret_cast<xla::MetadataExtension*>(frame->extensions)->metadata;
        metadata->version = {};
        metadata->traits = 0;
        return nullptr;
    }
    if (frame->stage != xla::execute_stage) return nullptr;

    xla::Get<void*> stream{.context = frame->context};
    xla::Get<std::int32_t> device{.context = frame->context};
    if constexpr (backend == Backend::cuda) {
        if (xla::Error* error = frame->api->get_stream(&stream)) return error;
        if (xla::Error* error = frame->api->get_device_ordinal(&device)) return error;
    }
    const auto attribute = [&](int i) {
        return *static_cast<const std::int64_t*>(frame->attributes.scalars[i]->value);
    };
    try {
        XlaFunctions::all()
            .at(attribute(0))
            .call(*frame, int(attribute(1)), backend, device.value, static_cast<CudaStream>(stream.value));
        return nullptr;
    } catch (const std::exception& cause) {
        xla::CreateError error{.message = cause.what()};
        return frame->api->create_error(&error);
    }
}

}  // namespace

void bind_xla(nb::module_& module) {
    module.def("add_xla_function", add_xla_function);
    module.def("xla_handler", [](bool cuda) {
        return nb::capsule(reinterpret_cast<void*>(cuda ? handle<Backend::cuda> : handle<Backend::cpu>));
    });
}

}  // namespace trine::python

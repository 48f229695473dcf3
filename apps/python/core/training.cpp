// trine::Trainer, and the renderer's gradients for trine.torch.
#include <functional>

#include "apps/python/core/dlpack.h"
#include "apps/python/core/keywords.h"
#include "apps/python/core/splat_arrays.h"
#include "compute/jobs.h"
#include "splatting/training/gradient_renderer.h"

namespace trine::python {
namespace {

/// A trainer, with the notes on its data set.
struct NotedTrainer : Trainer {
    NotedTrainer(const std::filesystem::path& path, std::optional<float> scale, const TrainingOptions& options,
                 const DeviceChoice& device)
        : NotedTrainer(load_dataset(path, {scale}), options, device) {}
    NotedTrainer(Dataset dataset, const TrainingOptions& options, const DeviceChoice& device)
        : Trainer({std::move(dataset.photos), std::move(dataset.points)}, options, device),
          notes(std::move(dataset.notes)) {}

    std::vector<std::string> notes;
};

using SharedTrainer = Guarded<NotedTrainer>;

void construct_trainer(SharedTrainer* self, const std::filesystem::path& path, std::optional<float> scale,
                       const nb::dict& option_keywords, const nb::dict& device_keywords) {
    const auto options = from_keywords<TrainingOptions>(option_keywords);
    const auto device = from_keywords<DeviceChoice>(device_keywords);
    without_gil([&] { new (self) SharedTrainer(path, scale, options, device); });
}

/// [step, 2]: the loss and the PSNR.
NumpyArray<float> read_training_history(SharedTrainer& self) {
    std::vector<TrainingSample> samples = self.use(std::mem_fn(&Trainer::history));
    const std::size_t steps = samples.size();
    return adopt(std::move(samples), {steps, 2});
}

List<Tuple<nb::str, double, double>> evaluate_held_out(SharedTrainer& self) {
    nb::list scores;
    for (const auto& [name, psnr, ssim] : self.use(std::mem_fn(&Trainer::evaluate)))
        scores.append(nb::make_tuple(to_text(name), psnr, ssim));
    return scores;
}

/// It works in place on the caller's arrays, and under CUDA on the caller's stream.
struct TensorRenderer {
    explicit TensorRenderer(const DeviceChoice& given)
        : queue(open_queue(choice_for(Job::training, given))),
          renderer(*queue),
          choice(choice_of(queue->device(), given)) {}

    [[nodiscard]] DeviceChoice device() const { return choice; }

    /// Throws InputError unless the array is that many quads of contiguous float32, on this device.
    [[nodiscard]] kernel::Ptr<kernel::vec4> quads_of(const char* name, const nb::ndarray<>& array,
                                                     std::size_t count) const {
        const bool is_here = choice.backend == Backend::cuda
                                 ? array.device_type() == nb::device::cuda::value && array.device_id() == choice.index
                                 : array.device_type() == nb::device::cpu::value && choice.backend == Backend::cpu;
        if (!is_here || array.dtype() != nb::dtype<float>() || !is_contiguous(array) || array.size() != 4 * count ||
            reinterpret_cast<std::uintptr_t>(array.data()) % sizeof(kernel::vec4) != 0) {
            throw input_error("{} must be {} contiguous and aligned float32 values on the renderer's device", name,
                              4 * count);
        }
        return {static_cast<kernel::vec4*>(array.data())};
    }

    std::unique_ptr<Queue> queue;
    splatting::GradientRenderer renderer;
    DeviceChoice choice;
};

void construct_tensor_renderer(Guarded<TensorRenderer>* self, std::uintptr_t stream, const nb::dict& keywords) {
    auto device = from_keywords<DeviceChoice>(keywords);
    if (device.backend == Backend::cuda) device.stream = stream_of(stream);
    without_gil([&] { new (self) Guarded<TensorRenderer>(device); });
}

/// With `gradients`, `image` is the gradient of the picture, and is read. Otherwise it is the picture, and is written.
void run_pass(Guarded<TensorRenderer>& self, const nb::ndarray<>& quads, int count, int degree, bool antialiased,
              const nb::dict& keywords, const nb::ndarray<>& image, const std::optional<nb::ndarray<>>& gradients) {
    const auto camera = from_keywords<Camera>(keywords);
    if (count < 0 || count > TrainingOptions::max_splats)
        throw input_error("there can be {} splats, not {}", TrainingOptions::max_splats, count);
    self.use([&](TensorRenderer& own) {
        const std::size_t size = std::size_t(round_up(std::max(count, 1), kernel::CHUNK)) * kernel::SPLAT_QUADS;
        const splatting::SplatQuads splats{own.quads_of("the splats", quads, size), count,
                                           std::clamp(degree, 0, Splats::highest_degree), antialiased};
        const auto pixels = own.quads_of("the picture", image, std::size_t(camera.width) * std::size_t(camera.height));
        gradients ? own.renderer.backward(splats, camera, pixels, own.quads_of("the gradients", *gradients, size))
                  : own.renderer.render(splats, camera, pixels);
        if (own.choice.backend == Backend::cpu) own.queue->finish();
    });
}

}  // namespace

void bind_training(nb::module_& module) {
    nb::class_<SharedTrainer>(module, "Trainer")
        .def("__init__", construct_trainer, nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
        .def("device", [](SharedTrainer& self) { return to_python(self.use(std::mem_fn(&Trainer::device))); })
        .def("notes",
             [](SharedTrainer& self) { return to_texts(self.use([](NotedTrainer& own) { return own.notes; })); })
        .def("steps", locked<SharedTrainer>(&Trainer::steps))
        .def("total_steps", locked<SharedTrainer>(&Trainer::total_steps))
        .def("step", locked<SharedTrainer>(&Trainer::step))
        .def("splats", [](SharedTrainer& self) { return to_arrays(self.use(std::mem_fn(&Trainer::splats))); })
        .def("history", read_training_history)
        .def("evaluate", evaluate_held_out);
    nb::class_<Guarded<TensorRenderer>>(module, "TensorRenderer")
        .def("__init__", construct_tensor_renderer)
        .def("run", run_pass, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
    module.attr("splat_layout") = nb::make_tuple(kernel::CHUNK, kernel::SPLAT_BLOCK, kernel::SPLAT_QUADS);
}

}  // namespace trine::python

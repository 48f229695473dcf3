#include "trine/renderer.h"

#include "splatting/render/rasteriser.h"

namespace trine {

struct Renderer::Parts {
    explicit Parts(const DeviceChoice& given) : choice(given), queue(open_queue(given)), rasteriser(*queue) {
        choice.backend = queue->device().info().backend;
        choice.index = queue->device().info().index;
    }

    DeviceChoice choice;
    std::unique_ptr<Queue> queue;
    splatting::Rasteriser rasteriser;
};

Renderer::Renderer(const DeviceChoice& device) : parts_(std::make_unique<Parts>(device)) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

DeviceChoice Renderer::device() const { return parts_->choice; }

int Renderer::add(const Splats& splats, const Placement& placement) {
    return parts_->rasteriser.add(splats, placement);
}

int Renderer::add(SplatGenerator generator, const Placement& placement) {
    if (!generator) throw input_error("the generator is empty");
    const int set = add(Splats(), placement);
    parts_->rasteriser.set(set).generator = std::move(generator);
    return set;
}

SplatTarget& Renderer::splats(int set) { return parts_->rasteriser.set(set).target; }
void Renderer::place(int set, const Placement& placement) { parts_->rasteriser.place(set, placement); }
void Renderer::rank(std::span<const Camera> views, TimeRange times) { parts_->rasteriser.rank(views, times); }
double Renderer::fraction() const { return parts_->rasteriser.fraction(); }

void Renderer::render(const Camera& camera, const RenderOptions& options) {
    parts_->rasteriser.render(camera, options);
}

void Renderer::finish() { parts_->rasteriser.finish(); }

std::vector<float> Renderer::read(Layer layer) {
    std::vector<float> values(parts_->rasteriser.size(layer));
    read(layer, values);
    return values;
}

void Renderer::read(Layer layer, std::span<float> values) { parts_->rasteriser.read(layer, values); }

const float* Renderer::device_data(Layer layer) {
    if (parts_->choice.backend == Backend::vulkan) {
        throw input_error("Vulkan cannot share its memory; use read, or the cuda or cpu backend");
    }
    return parts_->rasteriser.address(layer);
}

void Renderer::run_after(CudaStream stream) { parts_->queue->run_after(stream); }
void Renderer::run_before(CudaStream stream) { parts_->queue->run_before(stream); }

}  // namespace trine

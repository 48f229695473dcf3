#include "splatting/training/gradient_renderer.h"

#include "splatting/checks.h"
#include "splatting/training/store_gradients.h"

TRINE_DECLARE_KERNEL(store_gradients, StoreGradientsArgs)

namespace trine::splatting {

void GradientRenderer::render(const SplatQuads& splats, const Camera& camera, kernel::Ptr<kernel::vec4> rgba) {
    check(camera);
    std::vector<int> sizes(std::max(divide_up(splats.count, kernel::CHUNK), 1), kernel::CHUNK);
    sizes.back() = splats.count - int(sizes.size() - 1) * kernel::CHUNK;
    reserve(int(sizes.size()), std::size_t(camera.width) * camera.height);
    queue_.upload(chunk_sizes_, sizes);
    queue_.upload(camera_, std::array{posed_camera(camera, 1)});
    rasteriser_->project(parameters(splats), camera_.ptr(), records_.ptr());
    rasteriser_->blend(camera, rgba.at != nullptr ? rgba : rgba_.ptr());
}

void GradientRenderer::backward(const SplatQuads& splats, const Camera& camera, kernel::Ptr<const kernel::vec4> of_rgba,
                                kernel::Ptr<kernel::vec4> of_splats) {
    render(splats, camera, {});
    rasteriser_->backward(of_rgba, sums_.ptr());
    queue_.run("store gradients", kernel::store_gradients, {int(chunk_sizes_.size())},
               {.set = parameters(splats),
                .views = {.cameras = camera_.ptr(),
                          .photos = first_camera_.ptr(),
                          .records = records_.ptr(),
                          .sums = sums_.ptr(),
                          .count = 1},
                .gradients = of_splats});
}

void GradientRenderer::reserve(int chunks, std::size_t pixels) {
    if (rasteriser_ && chunk_sizes_.size() == std::size_t(chunks) && pixels <= rgba_.size()) return;
    rasteriser_.reset();
    Device& device = queue_.device();
    camera_ = {device, 1};
    chunk_sizes_ = {device, std::size_t(chunks)};
    records_ = {device, chunk_sizes_.size() * kernel::CHUNK};
    sums_ = {device, records_.size() * kernel::FOOTPRINT_SUMS};
    rgba_ = {device, pixels};
    queue_.zero(sums_);
    rasteriser_.emplace(queue_, chunks, pixels);
}

kernel::ParameterSet GradientRenderer::parameters(const SplatQuads& splats) const {
    return {.quads = splats.quads,
            .chunk_sizes = chunk_sizes_.ptr(),
            .degree = splats.degree,
            .activated = 1,
            .antialiased = int(splats.antialiased),
            .slots = int(records_.size())};
}

}  // namespace trine::splatting

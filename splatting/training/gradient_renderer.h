// The renderer and its gradients alone, for another library's loss and optimiser.
#pragma once

#include "splatting/training/differentiable_rasteriser.h"

namespace trine::splatting {

/// Activated parameters in the layout of parameters.h, padded to whole chunks.
struct SplatQuads {
    kernel::Ptr<kernel::vec4> quads;
    int count, degree;
    bool antialiased;
};

/// All pointers are the device's. Each call waits for earlier work, and not for its own. They throw InputError for a
/// bad camera.
class GradientRenderer {
public:
    explicit GradientRenderer(Queue& queue) : queue_(queue), first_camera_(queue.upload(std::vector{0})) {}

    /// Writes premultiplied colour and alpha, [y, x]; with a null pointer, into a buffer of its own.
    void render(const SplatQuads& splats, const Camera& camera, kernel::Ptr<kernel::vec4> rgba);
    /// From a loss's gradient with respect to that picture, whose largest value should be about 1, writes its gradient
    /// with respect to the splats, in their layout. It renders again, so the calls may come in any order.
    void backward(const SplatQuads& splats, const Camera& camera, kernel::Ptr<const kernel::vec4> of_rgba,
                  kernel::Ptr<kernel::vec4> of_splats);

private:
    void reserve(int chunks, std::size_t pixels);
    [[nodiscard]] kernel::ParameterSet parameters(const SplatQuads& splats) const;

    Queue& queue_;
    Buffer<int> first_camera_, chunk_sizes_, records_;
    Buffer<kernel::PosedCamera> camera_;
    Buffer<kernel::int64> sums_;
    Buffer<kernel::vec4> rgba_;
    std::optional<DifferentiableRasteriser> rasteriser_;
};

}  // namespace trine::splatting

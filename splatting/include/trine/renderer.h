// Pictures of splats, which stay on the device until they are read.
#pragma once

#include <memory>
#include <span>

#include "trine/budget.h"
#include "trine/generator.h"

namespace trine {

struct RenderOptions {
    Eigen::Vector3f background = Eigen::Vector3f::Zero();
    int degree = Splats::highest_degree;  ///< spherical harmonics above it are left out
    std::optional<bool> antialiased;      ///< by default, as each set of splats says
    bool depth = false;                   ///< whether the two layers of depth are filled
    double time = 0;                      ///< for the generators
    Budget budget;
    std::optional<Gaze> gaze;
    bool prefilter = false;  ///< as for robots' cameras: a small picture then looks like a large one, averaged down
};

/// Each is [height, width] of floats, from the top row. Depth is along the camera's z, and 0 where there is none. A
/// splat's depth in a pixel is where that pixel's ray meets it.
enum class Layer {
    rgba,            ///< four to a pixel: display values over the background, unclamped, and the splats' own alpha
    expected_depth,  ///< the splats' depths, weighted by alpha times transmittance, and divided by the pixel's alpha
    median_depth,    ///< where the transmittance falls below a half, along the ray
};

/// `render` only queues work. Whatever moves data to or from the host waits for it. One thread at a time.
class TRINE_API Renderer {
public:
    explicit Renderer(const DeviceChoice& device = {});
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

    /// Copies a set of splats to the device, and returns its number, from 0. All sets are sorted together.
    int add(const Splats& splats, const Placement& placement = {});
    /// A set that has no splats until its generator makes some.
    int add(SplatGenerator generator, const Placement& placement = {});
    /// For changing a set between frames, as a generator would. It lasts as long as the renderer.
    [[nodiscard]] SplatTarget& splats(int set);
    /// Moves a set, with its harmonics, at no cost.
    void place(int set, const Placement& placement);

    /// Ranks each set's splats for budgets and gazes, by their contributions to these views, and waits. With no views
    /// it takes some from all around, as the first frame that needs a ranking does. Generators run at times in the
    /// range. A set whose splats are then replaced is drawn whole, until this is called again.
    void rank(std::span<const Camera> views = {}, TimeRange times = {});

    /// It allocates and waits only for the first frame after `add`, for one larger than all before, or once `read` or
    /// `finish` has found that a frame overflowed the tiles' lists. Until then such frames are correct, but slow. A
    /// ranking, a generator that copies from the host, and a budget in seconds, which times the frame, also wait.
    void render(const Camera& camera, const RenderOptions& options = {});
    void finish();

    /// The share of the splats that the latest frame's budget allowed.
    [[nodiscard]] double fraction() const;

    /// Copies a layer of the latest frame to the host.
    [[nodiscard]] std::vector<float> read(Layer layer);
    void read(Layer layer, std::span<float> values);

    /// The layer's address on the device, valid until a frame of another size is rendered. Throws InputError on Vulkan.
    [[nodiscard]] const float* device_data(Layer layer);
    /// The renderer's later work waits for what is queued on the stream now; or the stream's later work waits for the
    /// renderer's. The host waits for neither. Under other backends than CUDA they do nothing.
    void run_after(CudaStream stream);
    void run_before(CudaStream stream);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine

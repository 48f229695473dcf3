// Renders a batch of views on several ranks, as Grendel does (Zhao et al. 2024). Each rank projects its own splats for
// every view, and sends the visible footprints to the rank that blends that view. Their sums come back the same way.
//
// Footprints keep their slots, and the sums are integers, so no result depends on the number of ranks.
#pragma once

#include "compute/ranks.h"
#include "splatting/training/differentiable_rasteriser.h"
#include "splatting/training/project_backward.h"

namespace trine::splatting {

class BatchRenderer {
public:
    /// Called on the rank that has blended a view into `rgba()`. It fills `gradient()` if the pass has a backward half.
    using Compare = std::function<void(int view)>;
    enum class Pass { forward, forward_and_backward };

    /// The cameras are in the splats' frame. A batch has up to `views` of them.
    BatchRenderer(Queue& queue, Ranks& ranks, std::vector<Camera> cameras, int chunks, int views,
                  std::size_t max_pixels);
    static std::size_t bytes_for(int chunks, int own_chunks, int views, std::size_t max_pixels);

    /// Collective. A photo is an index into the cameras.
    void render(const kernel::ParameterSet& set, std::span<const int> photos, Pass pass, const Compare& compare);
    /// What a backward pass has left, given its photos on the device. They are gradients of the mean over the batch's
    /// pixels and channels.
    [[nodiscard]] kernel::ViewRecords records(kernel::Ptr<const int> photos) const;

    [[nodiscard]] kernel::Ptr<kernel::vec4> rgba() const { return rgba_.ptr(); }
    [[nodiscard]] kernel::Ptr<kernel::vec4> gradient() const { return gradient_.ptr(); }

private:
    struct Footprint {
        kernel::PackedFootprint packed;
        kernel::vec4 colour;
        std::uint32_t rect, slot;  // among all ranks' slots
    };
    using Footprints = std::vector<std::vector<Footprint>>;  // for each rank
    using Sums = std::array<kernel::int64, kernel::FOOTPRINT_SUMS>;

    void project(const kernel::ParameterSet& set, int photo, int view);
    /// One view for each rank, from `first_view` on.
    void render_round(const kernel::ParameterSet& set, std::span<const int> photos, int first_view, Pass pass,
                      const Compare& compare);
    [[nodiscard]] std::vector<Footprint> download_footprints();
    void upload_footprints(const Footprints& received);
    [[nodiscard]] std::vector<std::vector<Sums>> differentiate(const Footprints& received);
    void upload_sums(int view, std::span<const Footprint> sent, std::span<const Sums> sums);

    Queue& queue_;
    Ranks& ranks_;
    std::vector<Camera> cameras_;
    Buffer<kernel::PosedCamera> posed_cameras_;
    int views_;
    Range own_slots_;
    DifferentiableRasteriser rasteriser_;
    Buffer<kernel::vec4> rgba_, gradient_;
    Buffer<int> records_;      // [view, own splat]
    Buffer<Sums> sums_;        // [view, own slot]
    Buffer<Sums> blend_sums_;  // [slot]: of the view that this rank blends, if there are several ranks
};

}  // namespace trine::splatting

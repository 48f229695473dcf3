// Draws simulation data as a cloud of splats that is rebuilt for each snapshot.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

template <class Style>
class SplatCloud {
public:
    explicit SplatCloud(Device& device) : renderer_(std::make_shared<engine::SplatRenderer>(device)) {
        renderer_->rasteriser().add({});
    }

    [[nodiscard]] const std::shared_ptr<engine::SplatRenderer>& renderer() const { return renderer_; }

    /// The render thread calls `make`, unless it already has the splats of this snapshot and style.
    [[nodiscard]] RenderJob render_job(const SnapshotPtr& snapshot, const Style& style,
                                       std::function<Splats()> make) const {
        const auto prepare = [renderer = renderer_, held = held_, wanted = std::pair(snapshot, style),
                              splats = std::move(make)] {
            if (*held == wanted) return;
            renderer->rasteriser().set(0).target.fill(splats());
            *held = wanted;
        };
        const auto draw = [renderer = renderer_](const Camera& camera, bool) {
            const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(ui::ground);
            return renderer->draw(camera,
                                  {.options = {.background = {ground.x, ground.y, ground.z}, .antialiased = true}});
        };
        return {draw, prepare};
    }

private:
    std::shared_ptr<engine::SplatRenderer> renderer_;
    std::shared_ptr<std::pair<SnapshotPtr, Style>> held_ =
        std::make_shared<std::pair<SnapshotPtr, Style>>();  // only the render thread uses it
};

}  // namespace trine::viewer

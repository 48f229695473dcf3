// What plasmas and tokamaks share: splats that are made anew for each moment.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

template <class Look>
class Cloud {
public:
    explicit Cloud(Device& device) : stage_(std::make_shared<engine::SplatStage>(device)) {
        stage_->rasteriser().add({});
    }

    [[nodiscard]] const std::shared_ptr<engine::SplatStage>& stage() const { return stage_; }

    /// The painter calls `make`, unless it has these splats already.
    [[nodiscard]] Shot shot(const MomentPtr& moment, const Look& look, std::function<Splats()> make) const {
        const auto prepare = [stage = stage_, held = held_, wanted = std::pair(moment, look),
                              splats = std::move(make)] {
            if (*held == wanted) return;
            stage->rasteriser().set(0).target.fill(splats());
            *held = wanted;
        };
        const auto draw = [stage = stage_](const Camera& camera, bool) {
            const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(ui::ground);
            return stage->draw(camera,
                               {.options = {.background = {ground.x, ground.y, ground.z}, .antialiased = true}});
        };
        return {draw, prepare};
    }

private:
    std::shared_ptr<engine::SplatStage> stage_;
    std::shared_ptr<std::pair<MomentPtr, Look>> held_ =
        std::make_shared<std::pair<MomentPtr, Look>>();  // the painter's
};

}  // namespace trine::viewer

// A slider for the splats' budget, and a gaze that follows the mouse.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

class SplatBudget {
public:
    void serialise(Settings& settings);
    void panel(std::size_t splats);
    void overlay(const Viewport& viewport);

    void limit(RenderOptions& options) const;
    /// A job for the render thread, which ranks the splats the first time that a budget needs it.
    [[nodiscard]] std::function<void()> ranking(std::shared_ptr<engine::SplatRenderer> renderer,
                                                const std::vector<Camera>& views) const;

private:
    [[nodiscard]] bool is_limited() const { return percent_ < 100 || follows_; }

    float percent_ = 100;
    bool follows_ = false;
    Gaze gaze_;
    std::shared_ptr<std::atomic<bool>> is_ranked_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace trine::viewer

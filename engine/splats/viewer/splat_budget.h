// A slider for the splats' budget, and a gaze that follows the mouse.
#pragma once

#include "apps/viewer/content.h"

namespace trine::viewer {

class SplatBudget {
public:
    void list(Settings& settings);
    void panel(std::size_t splats);
    void overlay(const Viewport& viewport);

    void limit(RenderOptions& options) const;
    /// For the painter: it ranks the splats, once, when a picture first needs that.
    [[nodiscard]] std::function<void()> ranking(std::shared_ptr<engine::SplatStage> stage,
                                                const std::vector<Camera>& views) const;

private:
    [[nodiscard]] bool is_limited() const { return percent_ < 100 || follows_; }

    float percent_ = 100;
    bool follows_ = false;
    Gaze gaze_;
    std::shared_ptr<std::atomic<bool>> is_ranked_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace trine::viewer

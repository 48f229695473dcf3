#include "engine/splats/viewer/splat_budget.h"

#include <numbers>

namespace trine::viewer {
namespace {

using Eigen::Vector3f;

constexpr float min_percent = 1, min_radius = 1, max_radius = 30;

}  // namespace

void SplatBudget::serialise(Settings& settings) {
    settings.within("budget_percent", percent_, min_percent, 100.0f);
    settings("foveated", follows_);
    settings.within("fovea_degrees", gaze_.radius, min_radius, max_radius);
    settings.within("gaze_x", gaze_.point.x(), 0.0f, 1.0f);
    settings.within("gaze_y", gaze_.point.y(), 0.0f, 1.0f);
}

void SplatBudget::panel(std::size_t splats) {
    ui::slider("Keep", percent_, min_percent, 100, "%.0f%%", true);
    ui::check("Gaze follows the mouse", follows_);
    if (follows_) ui::slider("Fovea", gaze_.radius, min_radius, max_radius, "%.0f°");
    if (!is_limited()) return;
    if (!*is_ranked_) return ui::paragraph("Ranking the splats…", ui::amber);
    const long long kept = std::llround(double(splats) * percent_ / 100);
    ui::paragraph(
        fmt::format("{} splats{}", kept, follows_ ? ", falling to an eighth of them away from the ring" : ""));
}

void SplatBudget::overlay(const Viewport& viewport) {
    constexpr int sides = 48;
    if (!follows_) return;
    if (viewport.is_hovered()) gaze_.point = viewport.pointer();

    const Camera& camera = viewport.camera();
    const Vector3f ray = splatting::direction_of(gaze_, camera), across = ray.unitOrthogonal();
    const float spread = std::tan(gaze_.radius * std::numbers::pi_v<float> / 180),
                distance = 16 * camera.near + camera.position.norm();
    std::vector<Vector3f> ring;
    for (int i = 0; i <= sides; ++i) {
        const Eigen::AngleAxisf turn(2 * std::numbers::pi_v<float> * float(i) / sides, ray);
        ring.emplace_back(camera.position + distance * (ray + spread * (turn * across)));
    }
    viewport.path(ring, ui::with_alpha(ui::text, 0.5f));
}

void SplatBudget::limit(RenderOptions& options) const {
    options.budget.fraction = percent_ / 100.0;
    if (follows_) options.gaze = gaze_;
}

std::function<void()> SplatBudget::ranking(std::shared_ptr<engine::SplatRenderer> renderer,
                                           const std::vector<Camera>& views) const {
    if (!is_limited() || *is_ranked_) return {};
    return [ranked = std::move(renderer), views, is_ranked = is_ranked_] {
        if (!*is_ranked) ranked->rasteriser().rank(views);
        *is_ranked = true;
    };
}

}  // namespace trine::viewer

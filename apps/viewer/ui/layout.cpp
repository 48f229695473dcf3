#include "apps/viewer/ui/layout.h"

#include <algorithm>
#include <cmath>

namespace trine::viewer {
namespace {

using ui::px;

constexpr float bar_height = 44, side_width = 320, usual_plots_height = 260, min_plots_height = 120;
constexpr float usual_plots_share = 0.4f, max_plots_share = 0.8f;

}  // namespace

Layout LayoutState::lay_out(Parts parts) const {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    const float top = parts.toolbar ? px(bar_height) : 0;
    const float right = parts.side ? std::max(size.x - px(side_width), std::floor(size.x / 2)) : size.x;
    const float bottom = std::max(size.y - (parts.transport ? px(bar_height) : 0), top);
    const float room = std::floor((plots_height_ ? max_plots_share : usual_plots_share) * (bottom - top));
    const float divide = bottom - (parts.plots ? std::min(px(plots_height_.value_or(usual_plots_height)), room) : 0);
    return {{0, 0, size.x, top},
            {0, top, right, divide},
            {0, divide, right, bottom},
            {right, top, size.x, size.y},
            {0, bottom, right, size.y}};
}

void LayoutState::draw_divider(const ui::Box& plots) {
    const auto contents = [&] {
        ImGui::SetCursorPos({0, 0});
        ImGui::InvisibleButton("divider", {std::max(plots.width(), 1.0f), px(8)});
        ui::name_item("divider");
        if (ImGui::IsItemActive())
            plots_height_ = std::max((plots.bottom - ImGui::GetMousePos().y) / ui::scale(), min_plots_height);
        const ImVec2 grip(plots.centre().x - px(18), plots.top + px(3));
        ImGui::GetWindowDrawList()->AddRectFilled(grip, {grip.x + px(36), grip.y + px(3)},
                                                  ImGui::IsItemHovered() ? ui::accent : ui::hovered, px(2));
    };
    ui::pane("divider", {plots.left, plots.top, plots.right, plots.top + px(8)}, contents,
             ui::unscrolled | ImGuiWindowFlags_NoBackground);
}

}  // namespace trine::viewer

#include "apps/viewer/ui/toolbar.h"

namespace trine::viewer {

using ui::px;

const Action* toolbar(const ui::Box& box, std::span<const Action> left, const std::string& title,
                      std::span<const Action> right) {
    const float gap = px(4);
    const Action* pressed = nullptr;
    const auto buttons = [&](std::span<const Action> actions) {
        for (const Action& action : actions) {
            if (ui::button(action.label, 0, action.is_on)) pressed = &action;
            ui::tip(action.about);
            ImGui::SameLine(0, gap);
        }
    };
    float right_begins = box.right - ImGui::GetStyle().WindowPadding.x + gap;
    for (const Action& action : right)
        right_begins -= ImGui::CalcTextSize(action.label.c_str()).x + 2 * ImGui::GetStyle().FramePadding.x + gap;

    const auto contents = [&] {
        ImGui::GetWindowDrawList()->AddLine({0, box.bottom - 1}, {box.right, box.bottom - 1}, ui::rule);
        buttons(left);
        ImGui::SameLine(0, px(16));
        ui::write(ui::shortened(title, right_begins - ImGui::GetCursorPosX() - px(8)));
        ImGui::SameLine(right_begins);
        buttons(right);
    };
    ui::pane("toolbar", box, contents, ui::unscrolled);
    return pressed;
}

}  // namespace trine::viewer

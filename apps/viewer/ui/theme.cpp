#include "apps/viewer/ui/theme.h"

#include <cmath>

#include "engine/plots/lettering.h"

namespace trine::viewer::ui {
namespace {

float present_scale = 1;

void load_fonts() {
    // Latin with its accents, Greek, Cyrillic, punctuation, and the minus sign.
    static constexpr ImWchar letters[] = {0x20, 0x17f, 0x391, 0x3c9, 0x400, 0x45f, 0x2013, 0x2026, 0x2212, 0x2212, 0};
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    atlas.Clear();
    const std::span file = plots::font_file();
    for (const float size : {16.0f, 19.0f, 44.0f}) {  // in the order of Font
        ImFontConfig config;
        config.FontDataOwnedByAtlas = false;
        config.OversampleH = px(size) < 24 ? 3 : 1;
        config.RasterizerMultiply = 1.15f;  // light text on a dark ground looks thin
        atlas.AddFontFromMemoryTTF(const_cast<unsigned char*>(file.data()), int(file.size()), px(size), &config,
                                   letters);
    }
}

void set_colours(ImGuiStyle& style) {
    const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
        for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    set(text, {ImGuiCol_Text});
    set(faint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    set(panel, {ImGuiCol_WindowBg});
    set(IM_COL32(31, 34, 41, 255), {ImGuiCol_PopupBg});
    set(rule, {ImGuiCol_Border, ImGuiCol_Separator});
    set(raised, {ImGuiCol_FrameBg, ImGuiCol_Button});
    set(hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
                  ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered});
    set(filled, {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg,
                 ImGuiCol_PlotHistogram});
    set(accent, {ImGuiCol_CheckMark});
    set(0, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg});
}

}  // namespace

float scale() { return present_scale; }
float px(float length) { return std::round(length * present_scale); }

void apply_theme(float scale) {
    present_scale = scale;
    load_fonts();
    ImGuiStyle style;
    set_colours(style);
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    style.ItemInnerSpacing = {6, 4};
    style.FrameRounding = style.GrabRounding = style.PopupRounding = style.ScrollbarRounding = 4;
    style.WindowBorderSize = 0;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 1;
    style.WindowMinSize = {8, 8};
    style.ScaleAllSizes(scale);
    ImGui::GetStyle() = style;
}

}  // namespace trine::viewer::ui

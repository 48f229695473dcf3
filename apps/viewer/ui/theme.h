// Colours, fonts and spacing.
#pragma once

#include <imgui.h>

#include "engine/plots/colour.h"

namespace trine::viewer::ui {

inline constexpr ImU32 ground = IM_COL32(15, 16, 20, 255), panel = IM_COL32(24, 26, 31, 255);
inline constexpr ImU32 raised = IM_COL32(39, 42, 50, 255), hovered = IM_COL32(53, 57, 68, 255);
inline constexpr ImU32 rule = IM_COL32(46, 49, 58, 255);
inline constexpr ImU32 text = IM_COL32(226, 229, 235, 255), faint = IM_COL32(153, 160, 173, 255);
inline constexpr ImU32 accent = IM_COL32(92, 166, 255, 255), filled = IM_COL32(46, 90, 148, 255);
inline constexpr ImU32 amber = IM_COL32(255, 190, 70, 255), green = IM_COL32(92, 220, 150, 255);
inline constexpr ImU32 red = IM_COL32(255, 105, 97, 255);

constexpr ImU32 with_alpha(ImU32 colour, float alpha) {
    return (colour & ~IM_COL32_A_MASK) | ImU32(255 * alpha) << IM_COL32_A_SHIFT;
}

inline ImU32 colour_of(const plots::Colour& rgb) { return ImGui::ColorConvertFloat4ToU32({rgb[0], rgb[1], rgb[2], 1}); }

/// Rebuilds the fonts, so call it between frames.
void apply_theme(float scale);

float scale();
/// Scales a length, and rounds it to whole pixels.
float px(float length);

enum class Font { body, heading, title };

/// Selects a font for its scope.
struct InFont {
    explicit InFont(Font font) { ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[int(font)]); }
    InFont(const InFont&) = delete;
    InFont& operator=(const InFont&) = delete;
    ~InFont() { ImGui::PopFont(); }
};

}  // namespace trine::viewer::ui

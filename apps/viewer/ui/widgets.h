// The viewer's controls. Those with a label make a row: the label on the left, and the control on the right.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "apps/viewer/ui/theme.h"

namespace trine::viewer::ui {

struct Box {
    float left = 0, top = 0, right = 0, bottom = 0;

    [[nodiscard]] float width() const { return right - left; }
    [[nodiscard]] float height() const { return bottom - top; }
    [[nodiscard]] ImVec2 low() const { return {left, top}; }
    [[nodiscard]] ImVec2 high() const { return {right, bottom}; }
    [[nodiscard]] ImVec2 centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
    [[nodiscard]] bool contains(ImVec2 at) const {
        return at.x >= left && at.x < right && at.y >= top && at.y < bottom;
    }
};

/// Where each named control is in this frame, so that a test can click on it.
std::map<std::string, Box>& places();
/// Names the latest item.
void name_item(const std::string& name);

inline constexpr ImGuiWindowFlags unscrolled = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

/// A window that fills the box.
void pane(const char* name, const Box& box, const std::function<void()>& contents, ImGuiWindowFlags flags = 0);
/// A window that floats with its `pivot`, in shares of its size, at a point. It is as tall as its contents.
void card(const char* name, ImVec2 at, ImVec2 pivot, float width, const std::function<void()>& contents,
          ImU32 edge = hovered);
/// A part of a pane that folds away.
bool section(const std::string& title, bool open_at_first = true);

void write(const std::string& words, ImU32 colour = text);
/// Wrapped.
void paragraph(const std::string& words, ImU32 colour = faint);
/// For the latest item.
void tip(const std::string& words);
/// Names tend to differ at their ends, so it is the start that goes.
std::string shortened(const std::string& words, float width);
/// Without the marks that raise and lower letters in plots.
std::string plain(std::string words);

/// A width of -1 fills the line.
bool button(const std::string& label, float width = 0, bool lit = false);

enum class Icon { play, pause, forward, back, rewind };
bool icon_button(const char* name, Icon icon);

void value(const std::string& label, const std::string& words, ImU32 colour = text);
bool check(const std::string& label, bool& on);
bool slider(const std::string& label, float& x, float least, float most, const char* format = "%.3g",
            bool logarithmic = false);
/// A value that is typed may lie beyond its ends.
bool open_slider(const std::string& label, float& x, std::pair<float, float> span, const char* format = "%.3g");
bool slider(const std::string& label, int& x, int least, int most, bool logarithmic = false);
/// Up to four, which are dragged or typed.
bool numbers(const std::string& label, std::span<float> values, float per_pixel);
/// From a list that drops down; or from buttons side by side.
bool choice(const std::string& label, int& chosen, std::span<const std::string> names);
bool choice(const std::string& label, std::string& chosen, std::span<const std::string> names);
bool buttons(const std::string& label, int& chosen, std::span<const std::string> names);
/// Without a label, and as wide as the next item is set to be.
bool drop_down(const std::string& name, const std::string& shown, int& chosen, std::span<const std::string> names);
/// Starts a row, for a control that is none of these.
void row(const std::string& label);

/// A legend of colours, from 0 to 1.
void colour_bar(const std::string& first, const std::string& last, const std::function<plots::Colour(double)>& colours);

}  // namespace trine::viewer::ui

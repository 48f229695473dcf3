// The viewer's controls. Those with a label make a row: the label on the left, and the control on the right.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "apps/viewer/ui/theme.h"

namespace trine::viewer::ui {

inline constexpr std::array axis_colours{red, green, accent};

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
/// Records the last item's box in `places` under that name.
void name_item(const std::string& name);

inline constexpr ImGuiWindowFlags unscrolled = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

/// A window that fills the box.
void pane(const char* name, const Box& box, const std::function<void()>& contents, ImGuiWindowFlags flags = 0);
/// A floating window, as tall as its contents, with its `pivot` (in fractions of its size) at a point.
void card(const char* name, ImVec2 at, ImVec2 pivot, float width, const std::function<void()>& contents,
          ImU32 edge = hovered);
/// A collapsible section of a pane. Returns whether it is open.
bool section(const std::string& title, bool open_at_first = true);

void write(const std::string& words, ImU32 colour = text);
/// Wrapped text.
void paragraph(const std::string& words, ImU32 colour = faint);
/// A tooltip for the last item.
void tip(const std::string& words);
/// Elides the start of a text to fit the width, since names tend to differ at their ends.
std::string shortened(const std::string& words, float width);
/// Strips the plots' markup for subscripts.
std::string plain(std::string words);

/// A width of -1 fills the line.
bool button(const std::string& label, float width = 0, bool lit = false);

enum class Icon { play, pause, forward, back, rewind };
bool icon_button(const char* name, Icon icon);

void value(const std::string& label, const std::string& words, ImU32 colour = text);
bool check(const std::string& label, bool& on);
bool slider(const std::string& label, float& x, float least, float most, const char* format = "%.3g",
            bool logarithmic = false);
/// A slider whose value may be typed beyond its ends.
bool open_slider(const std::string& label, float& x, std::pair<float, float> span, const char* format = "%.3g");
bool slider(const std::string& label, int& x, int least, int most, bool logarithmic = false);
/// Up to four numbers, which are dragged or typed.
bool numbers(const std::string& label, std::span<float> values, float per_pixel);
/// A choice from a drop-down list, or from a row of buttons.
bool choice(const std::string& label, int& chosen, std::span<const std::string> names);
bool choice(const std::string& label, std::string& chosen, std::span<const std::string> names);
bool buttons(const std::string& label, int& chosen, std::span<const std::string> names);
/// A drop-down list without a label, with the next item's width.
bool drop_down(const std::string& name, const std::string& shown, int& chosen, std::span<const std::string> names);
/// Starts a labelled row, for any other control.
void row(const std::string& label);

/// A colour bar. `colours` takes a fraction from 0 to 1.
void colour_bar(const std::string& first, const std::string& last, const std::function<plots::Colour(double)>& colours);

}  // namespace trine::viewer::ui

#include "apps/viewer/ui/widgets.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace trine::viewer::ui {
namespace {

constexpr float label_share = 0.4f;
constexpr ImGuiWindowFlags fixed = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                                   ImGuiWindowFlags_NoCollapse | ImGuiWindowFlags_NoSavedSettings;

std::string hidden(const std::string& label) { return "##" + label; }

Box latest_box() {
    return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectMax().x, ImGui::GetItemRectMax().y};
}

bool named(const std::string& name, bool result) {
    name_item(name);
    return result;
}

/// A slider is a bar that fills, since a knob would cover its number.
bool filling_slider(const std::string& label, float x, float least, float most, bool logarithmic,
                    const std::function<bool(const char*, ImGuiSliderFlags)>& slide) {
    row(label);
    const float share = logarithmic ? std::log(x / least) / std::log(most / least) : (x - least) / (most - least);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 far(corner.x + ImGui::CalcItemWidth(), corner.y + ImGui::GetFrameHeight());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, far, ImGui::GetColorU32(raised), ImGui::GetStyle().FrameRounding);
    list.PushClipRect(corner, {std::lerp(corner.x + px(4), far.x, share > 0 ? std::min(share, 1.0f) : 0), far.y}, true);
    list.AddRectFilled(corner, far, ImGui::GetColorU32(filled), ImGui::GetStyle().FrameRounding);
    list.PopClipRect();

    for (const ImGuiCol part : {ImGuiCol_FrameBg, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive})
        ImGui::PushStyleColor(part, 0);
    for (const ImGuiCol part : {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive})
        ImGui::PushStyleColor(part, with_alpha(text, 0.08f));
    const bool changed =
        slide(hidden(label).c_str(), ImGuiSliderFlags_AlwaysClamp | (logarithmic ? ImGuiSliderFlags_Logarithmic : 0));
    ImGui::PopStyleColor(5);
    return named(label, changed);
}

void draw_icon(Icon icon, ImVec2 centre) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return ImVec2(centre.x + px(x), centre.y + px(y)); };
    const auto bar = [&](float left, float right) { list.AddRectFilled(at(left, -6), at(right, 6), text); };
    const auto arrow = [&](float base, float tip) {
        const float turn = tip > base ? 6 : -6;  // clockwise, or the edges are not smoothed
        list.AddTriangleFilled(at(base, -turn), at(tip, 0), at(base, turn), text);
    };
    switch (icon) {
        case Icon::play: return arrow(-4, 7);
        case Icon::pause: return bar(-5, -1), bar(1, 5);
        case Icon::forward: return bar(-6, -3), arrow(-1, 7);
        case Icon::back: return bar(3, 6), arrow(1, -7);
        case Icon::rewind: return bar(-8, -6), arrow(1, -6), arrow(8, 1);
    }
}

}  // namespace

std::map<std::string, Box>& places() {
    static std::map<std::string, Box> all;
    return all;
}

void name_item(const std::string& name) {
    if (ImGui::IsItemVisible()) places()[name] = latest_box();
}

void pane(const char* name, const Box& box, const std::function<void()>& contents, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(box.low());
    ImGui::SetNextWindowSize({box.width(), box.height()});
    if (ImGui::Begin(name, nullptr, fixed | ImGuiWindowFlags_NoBringToFrontOnFocus | flags)) contents();
    ImGui::End();
}

void card(const char* name, ImVec2 at, ImVec2 pivot, float width, const std::function<void()>& contents, ImU32 edge) {
    const ImVec2 room = ImGui::GetIO().DisplaySize;
    width = std::min(width, room.x - px(24));
    ImGui::SetNextWindowPos(at, ImGuiCond_Always, pivot);
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, room.y - px(24)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(8));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, px(1));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(16), px(12)});
    ImGui::PushStyleColor(ImGuiCol_Border, edge);
    const bool shown = ImGui::Begin(name, nullptr, fixed | ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(3);
    if (shown) contents();
    ImGui::End();
}

bool section(const std::string& title, bool open_at_first) {
    ImGuiStorage& storage = *ImGui::GetStateStorage();
    const ImGuiID id = ImGui::GetID((title + " is open").c_str());
    bool open = storage.GetBool(id, open_at_first);
    const bool is_first = ImGui::GetCursorPosY() <= ImGui::GetCursorStartPos().y + ImGui::GetScrollY();
    if (!is_first) ImGui::Dummy({0, px(1)});
    const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight());
    if (named(title, ImGui::InvisibleButton(("section " + title).c_str(), size))) storage.SetBool(id, open = !open);

    const Box box = latest_box();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImU32 colour = ImGui::IsItemHovered() ? text : open ? accent : faint;
    const float x = box.right - px(7), y = box.centre().y, arm = px(4), half = px(2);
    const ImVec2 chevron[2][3] = {{{x - half, y - arm}, {x + half, y}, {x - half, y + arm}},
                                  {{x - arm, y - half}, {x, y + half}, {x + arm, y - half}}};
    if (!is_first) list.AddLine({box.left, box.top - px(5)}, {box.right, box.top - px(5)}, rule);
    list.AddText({box.left, box.top + ImGui::GetStyle().FramePadding.y}, colour, title.c_str());
    list.AddPolyline(chevron[int(open)], 3, colour, 0, px(3) / 2);
    return open;
}

void write(const std::string& words, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(words.c_str());
    ImGui::PopStyleColor();
}

void paragraph(const std::string& words, ImU32 colour) {
    ImGui::PushTextWrapPos();
    write(words, colour);
    ImGui::PopTextWrapPos();
}

void tip(const std::string& words) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(px(320));
    write(words);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

std::string shortened(const std::string& words, float width) {
    if (ImGui::CalcTextSize(words.c_str()).x <= width) return words;
    for (std::size_t first = 1; first < words.size(); ++first) {
        const std::string rest = "…" + words.substr(first);
        const bool is_whole = (words[first] & 0xc0) != 0x80;
        if (is_whole && ImGui::CalcTextSize(rest.c_str()).x <= width) return rest;
    }
    return "…";
}

std::string plain(std::string words) {
    std::erase_if(words, [](char letter) { return letter == '_' || letter == '{' || letter == '}'; });
    return words;
}

bool button(const std::string& label, float width, bool lit) {
    ImGui::PushStyleColor(ImGuiCol_Button, lit ? filled : raised);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, lit ? filled : hovered);
    const bool pressed = named(label, ImGui::Button(label.c_str(), {width < 0 ? -FLT_MIN : width, 0}));
    ImGui::PopStyleColor(2);
    return pressed;
}

bool icon_button(const char* name, Icon icon) {
    const bool pressed = named(name, ImGui::Button(hidden(name).c_str(), {px(34), 0}));
    draw_icon(icon, latest_box().centre());
    return pressed;
}

void row(const std::string& label) {
    const float left = ImGui::GetCursorPosX(), room = float(int(label_share * ImGui::GetContentRegionAvail().x));
    const std::string shown = shortened(label, room - px(6));
    ImGui::AlignTextToFramePadding();
    write(shown, faint);
    if (shown != label) tip(label);
    ImGui::SameLine(left + room);
    ImGui::SetNextItemWidth(-FLT_MIN);
}

void value(const std::string& label, const std::string& words, ImU32 colour) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
    row(label);
    paragraph(words, colour);
    ImGui::PopStyleVar();
}

bool check(const std::string& label, bool& on) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(2), px(2)});
    const bool changed = named(label, ImGui::Checkbox(label.c_str(), &on));
    ImGui::PopStyleVar();
    return changed;
}

bool slider(const std::string& label, float& x, float least, float most, const char* format, bool logarithmic) {
    return filling_slider(label, x, least, most, logarithmic, [&](const char* id, ImGuiSliderFlags flags) {
        return ImGui::SliderFloat(id, &x, least, most, format, flags | ImGuiSliderFlags_NoRoundToFormat);
    });
}

bool open_slider(const std::string& label, float& x, std::pair<float, float> span, const char* format) {
    return filling_slider(label, x, span.first, span.second, false, [&](const char* id, ImGuiSliderFlags /*flags*/) {
        return ImGui::SliderFloat(id, &x, span.first, span.second, format, ImGuiSliderFlags_NoRoundToFormat) &&
               std::isfinite(x);
    });
}

bool slider(const std::string& label, int& x, int least, int most, bool logarithmic) {
    return filling_slider(
        label, float(x), float(least), float(most), logarithmic,
        [&](const char* id, ImGuiSliderFlags flags) { return ImGui::SliderInt(id, &x, least, most, "%d", flags); });
}

bool numbers(const std::string& label, std::span<float> values, float per_pixel) {
    row(label);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(1), ImGui::GetStyle().FramePadding.y});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemInnerSpacing, {px(3), 0});
    const bool changed =
        ImGui::DragScalarN(hidden(label).c_str(), ImGuiDataType_Float, values.data(), int(values.size()), per_pixel,
                           nullptr, nullptr, "%.2f", ImGuiSliderFlags_NoRoundToFormat);
    ImGui::PopStyleVar(2);
    return named(label, changed);
}

bool drop_down(const std::string& name, const std::string& shown, int& chosen, std::span<const std::string> names) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    places()[name] = {corner.x, corner.y, corner.x + ImGui::CalcItemWidth(), corner.y + ImGui::GetFrameHeight()};
    if (!ImGui::BeginCombo(hidden(name).c_str(), shown.c_str(), ImGuiComboFlags_HeightLarge)) return false;
    bool changed = false;
    for (int i = 0; i < std::ssize(names); ++i) {
        ImGui::PushID(i);
        if (named(name + "/" + names[i], ImGui::Selectable(names[i].c_str(), i == chosen))) {
            chosen = i;
            changed = true;
        }
        ImGui::PopID();
    }
    ImGui::EndCombo();
    return changed;
}

bool choice(const std::string& label, int& chosen, std::span<const std::string> names) {
    row(label);
    return drop_down(label, std::size_t(chosen) < names.size() ? names[chosen] : "", chosen, names);
}

bool choice(const std::string& label, std::string& chosen, std::span<const std::string> names) {
    int index = int(std::ranges::find(names, chosen) - names.begin());
    if (!choice(label, index, names)) return false;
    chosen = names[index];
    return true;
}

bool buttons(const std::string& label, int& chosen, std::span<const std::string> names) {
    if (!label.empty()) row(label);
    const auto count = float(names.size());
    const float gap = px(2), width = (ImGui::GetContentRegionAvail().x - gap * (count - 1)) / count;
    const int before = chosen;
    ImGui::PushID(label.c_str());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
    for (int i = 0; i < std::ssize(names); ++i) {
        if (i > 0) ImGui::SameLine(0, gap);
        if (button(names[i], width, i == before)) chosen = i;
    }
    ImGui::PopStyleVar();
    ImGui::PopID();
    return chosen != before;
}

void colour_bar(const std::string& first, const std::string& last,
                const std::function<plots::Colour(double)>& colours) {
    constexpr int steps = 32;
    const float width = ImGui::GetContentRegionAvail().x, left = ImGui::GetCursorPosX();
    ImGui::Dummy({width, px(10)});
    const Box box = latest_box();
    for (int i = 0; i < steps; ++i) {
        const ImU32 from = colour_of(colours(double(i) / steps)), to = colour_of(colours(double(i + 1) / steps));
        ImGui::GetWindowDrawList()->AddRectFilledMultiColor({box.left + width * float(i) / steps, box.top},
                                                            {box.left + width * float(i + 1) / steps, box.bottom}, from,
                                                            to, to, from);
    }
    write(first, faint);
    ImGui::SameLine(left + width - ImGui::CalcTextSize(last.c_str()).x);
    write(last, faint);
}

}  // namespace trine::viewer::ui

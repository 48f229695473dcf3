#include "apps/viewer/transport.h"

#include <cmath>

#include "engine/plots/axis.h"

namespace trine::viewer {
namespace {

using ui::px;

constexpr std::array speeds{0.01, 0.03, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0, HUGE_VAL};
constexpr int default_speed = 5;

std::vector<std::string> speed_names() {
    std::vector<std::string> names;
    for (const double speed : speeds) names.push_back(std::isinf(speed) ? "Fastest" : fmt::format("{:g}×", speed));
    return names;
}

std::string clock_of(const engine::Playback& playback) {
    constexpr double shortest_plain = 1e-3;
    const double time = playback.snapshot->time;
    const std::string& unit = playback.timeline.time_unit;
    if (unit.empty()) return fmt::format("{:.3f}", time);
    if (unit != "s") return fmt::format("{:#.4g} {}", time, ui::plain(unit.starts_with("1/") ? unit.substr(1) : unit));
    return time == 0 || time >= shortest_plain ? fmt::format("{:.3f} s", time) : plots::Unit{unit, true}.measure(time);
}

std::string count_of(const engine::Playback& playback) {
    const engine::TimelineInfo& info = playback.timeline;
    const std::string done = fmt::format("{} {}", info.can_seek ? "frame" : "step", playback.snapshot->step);
    return info.last_step ? fmt::format("{} of {}{}", done, *info.last_step, info.is_growing ? " so far" : "") : done;
}

}  // namespace

void Transport::start(engine::Player& player, bool keeps_speed) {
    set_speed(player, keeps_speed ? speed_ : default_speed);
}

void Transport::set_speed(engine::Player& player, int index) {
    speed_ = std::clamp(index, 0, int(speeds.size()) - 1);
    player.set_speed(speeds[speed_]);
}

void Transport::take_keys(engine::Player& player, const engine::Playback& playback, const Input& keys) {
    if (keys.pressed(GLFW_KEY_SPACE)) player.play(!playback.playing);
    if (keys.pressed(GLFW_KEY_RIGHT)) player.step_by(1);
    if (keys.pressed(GLFW_KEY_LEFT)) player.step_by(-1);
    if (keys.pressed(GLFW_KEY_BACKSPACE)) player.reset();
    if (keys.typed('+') || keys.typed('=')) set_speed(player, speed_ + 1);
    if (keys.typed('-')) set_speed(player, speed_ - 1);
}

void Transport::timeline(engine::Player& player, const engine::Playback& playback, float width) {
    const std::int64_t last = playback.timeline.last_step.value_or(0);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float inset = px(8), left = corner.x + inset, length = width - 2 * inset,
                y = corner.y + ImGui::GetFrameHeight() / 2;
    ImGui::InvisibleButton("timeline", {width, ImGui::GetFrameHeight()});
    ui::name_item("timeline");
    if (!playback.timeline.last_step) return;

    std::int64_t step = playback.snapshot->step;
    if (playback.timeline.can_seek && ImGui::IsItemActive()) {
        if (ImGui::IsItemActivated()) resumes_ = playback.playing;
        if (playback.playing) player.play(false);
        step = std::llround(std::clamp((ImGui::GetMousePos().x - left) / length, 0.0f, 1.0f) * double(last));
        if (step != playback.snapshot->step) player.seek(step);
    }
    if (ImGui::IsItemDeactivated() && std::exchange(resumes_, false) &&
        (step < last || playback.timeline.is_growing || playback.timeline.loops))
        player.play(true);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float x = left + length * float(double(step) / double(std::max<std::int64_t>(last, 1)));
    list.AddRectFilled({left, y - px(2)}, {left + length, y + px(2)}, ui::hovered, px(2));
    list.AddRectFilled({left, y - px(2)}, {x, y + px(2)}, playback.timeline.can_seek ? ui::accent : ui::faint, px(2));
    if (playback.timeline.can_seek)
        list.AddCircleFilled({x, y}, px(ImGui::IsItemHovered() || ImGui::IsItemActive() ? 8 : 6), ui::text);
}

void Transport::draw(engine::Player& player, const engine::Playback& playback, const ui::Box& box) {
    const auto key = [](const char* name, ui::Icon icon, const char* about) {
        const bool pressed = ui::icon_button(name, icon);
        ui::tip(about);
        ImGui::SameLine(0, px(3));
        return pressed;
    };
    const auto contents = [&] {
        ImGui::GetWindowDrawList()->AddLine(box.low(), {box.right, box.top}, ui::rule);
        if (key("reset", ui::Icon::rewind, "Reset (Backspace)")) player.reset();
        if (playback.timeline.can_seek && key("back", ui::Icon::back, "One frame back (Left)")) player.step_by(-1);
        if (key("play", playback.playing ? ui::Icon::pause : ui::Icon::play, "Play or pause (Space)"))
            player.play(!playback.playing);
        if (key("step", ui::Icon::forward, "One step on (Right)")) player.step_by(1);

        ImGui::SameLine();
        ImGui::SetNextItemWidth(px(90));
        const std::vector<std::string> names = speed_names();
        if (int index = speed_; ui::drop_down("speed", names[speed_], index, names)) set_speed(player, index);
        ui::tip("Speed (+ and −). For robots, 1× is real time");
        ImGui::SameLine(0, px(14));
        const float clock_at = ImGui::GetCursorPosX();
        ui::write(clock_of(playback));

        const bool is_roomy = box.width() > px(640);
        const float line_at = clock_at + px(100), count_at = box.width() - px(is_roomy ? 170 : 12);
        ImGui::SameLine(line_at);
        timeline(player, playback, std::max(count_at - line_at, px(30)));
        if (!is_roomy) return;
        const std::string count = count_of(playback);
        ImGui::SameLine(box.width() - px(12) - ImGui::CalcTextSize(count.c_str()).x);
        ui::write(count, ui::faint);
    };
    ui::pane("transport", box, contents, ui::unscrolled);
}

}  // namespace trine::viewer

#include "apps/viewer/speed_panel.h"

namespace trine::viewer {
namespace {

using ui::px;

std::string duration_of(double seconds) {
    return seconds < 1e-3 ? fmt::format("{:.3g} µs", 1e6 * seconds)
           : seconds < 1  ? fmt::format("{:.3g} ms", 1e3 * seconds)
                          : fmt::format("{:.3g} s", seconds);
}

void describe_frames(const Document& document, const Gpu& gpu) {
    const engine::Playback& playback = document.playback();
    if (playback.playing && playback.reached_speed > 0) {
        const double steps = playback.reached_speed * playback.timeline.steps_per_second;
        ui::value("Reached", fmt::format("{:.2f}×, {:.0f} {}/s", playback.reached_speed, steps,
                                         playback.timeline.can_seek ? "frames" : "steps"));
    }
    const Frame* frame = document.frame();
    if (frame == nullptr) return;
    ui::value("Picture", fmt::format("{}×{} in {}", frame->camera.width, frame->camera.height,
                                     duration_of(frame->drawing_seconds)));
    ui::value("To screen", fmt::format("{}, {}", frame->buffer.is_shared() ? "on the GPU" : "through the host",
                                       duration_of(frame->transfer_seconds)));
    ui::tip("The window is drawn by " + gpu.info().name);
}

}  // namespace

void SpeedPanel::gather(Document& document) {
    engine::Player* player = document.content().player.get();
    if (std::exchange(document.render_thread().times_kernels, times_kernels_) != times_kernels_ && player != nullptr)
        player->time_kernels(times_kernels_);
    if (player != nullptr) engine::add(gathered_, player->take_kernel_times());
    if (std::exchange(counted_frame_, document.frame()) != document.frame() && counted_frame_ != nullptr)
        engine::add(gathered_, counted_frame_->times);
    if (gathered_.empty() || Clock::now() - gathered_since_ < std::chrono::seconds(1)) return;
    shown_ = std::exchange(gathered_, {});
    gathered_since_ = Clock::now();
}

void SpeedPanel::kernel_table() const {
    if (shown_.empty()) return ui::paragraph("Play, or move the camera.");
    std::vector<std::pair<std::string, KernelTime>> rows(shown_.begin(), shown_.end());
    std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.seconds; });
    const float width = ImGui::GetContentRegionAvail().x, left = ImGui::GetCursorPosX();
    const auto line = [&](const std::string& name, const std::string& count, const std::string& each, ImU32 colour) {
        ui::write(name, colour);
        ImGui::SameLine(left + width - px(74) - ImGui::CalcTextSize(count.c_str()).x);
        ui::write(count, ui::faint);
        ImGui::SameLine(left + width - ImGui::CalcTextSize(each.c_str()).x);
        ui::write(each, colour);
    };
    line("Kernel", "Launches", "Each", ui::faint);
    for (const auto& [name, time] : rows) {
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const float length = width * float(time.seconds / rows.front().second.seconds);
        ImGui::GetWindowDrawList()->AddRectFilled({at.x - px(3), at.y - px(2)},
                                                  {at.x + length, at.y + ImGui::GetTextLineHeight() + px(2)},
                                                  ui::with_alpha(ui::filled, 0.5f), px(3));
        line(name, std::to_string(time.launches), duration_of(time.seconds / double(time.launches)), ui::text);
    }
}

std::optional<DeviceChoice> SpeedPanel::backend_row(const Document& document) {
    if (devices_.empty()) {
        for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu})
            std::ranges::copy(survey(backend).devices, back_inserter(devices_));
    }
    std::vector<std::string> names;
    int present = 0;
    for (const DeviceInfo& device : devices_) {
        if (device.backend == document.device().backend && device.index == document.device().index)
            present = int(names.size());
        names.push_back(fmt::format("{}: {}", name_of(device.backend), device.name));
    }
    int chosen = present;
    ui::row("Backend");
    ui::drop_down("Backend", std::string(name_of(document.device().backend)), chosen, names);
    ui::tip(document.device().name + ". Another starts the simulation again");
    if (chosen == present) return std::nullopt;
    return DeviceChoice{devices_[chosen].backend, devices_[chosen].index, document.request().device.threads};
}

std::optional<DeviceChoice> SpeedPanel::draw(Document& document, const Gpu& gpu, const ui::Box& over) {
    times_kernels_ = times_kernels_ && is_open;
    gather(document);
    std::optional<DeviceChoice> chosen;
    if (!is_open) return chosen;
    ui::card("speed", {over.right - px(12), over.top + px(12)}, {1, 0}, px(330), [&] {
        chosen = backend_row(document);
        describe_frames(document, gpu);
        ui::check("Time each kernel", times_kernels_);
        ui::tip("Each launch is then waited for, which slows things down");
        if (times_kernels_) kernel_table();
    });
    return chosen;
}

}  // namespace trine::viewer

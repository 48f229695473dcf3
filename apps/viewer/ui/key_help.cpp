#include "apps/viewer/ui/screens.h"

namespace trine::viewer {
namespace {

using ui::px;

void list_keys(const char* title, const std::vector<std::pair<const char*, const char*>>& keys) {
    ui::write(title, ui::accent);
    for (const auto& [key, effect] : keys) {
        ui::write(key);
        ImGui::SameLine(px(130));
        ui::write(effect, ui::faint);
    }
    ImGui::Dummy({0, px(6)});
}

}  // namespace

bool key_help(const ui::Box& over, std::span<const KeyGroup> kind_keys) {
    bool stays = true;
    ui::card("keys", over.centre(), {0.5f, 0.5f}, px(690), [&] {
        ImGui::BeginGroup();
        list_keys("Camera", {{"Drag", "Orbit"},
                             {"Right or Shift drag", "Pan"},
                             {"Middle or Alt drag", "Look around"},
                             {"Wheel", "Zoom"},
                             {"Double-click", "Orbit about that point"},
                             {"W A S D Q E", "Fly; faster with Shift"},
                             {"F", "Frame the selection, or all"},
                             {"[  ]", "The file's cameras in turn"}});
        for (const KeyGroup& group : kind_keys) list_keys(group.title, group.keys);
        ImGui::EndGroup();
        ImGui::SameLine(px(366));
        ImGui::BeginGroup();
        list_keys("Time", {{"Space", "Play or pause"},
                           {"Right, Left", "One step on, or back"},
                           {"+  −", "Faster, slower"},
                           {"Backspace", "Reset"}});
        list_keys("Files and the window", {{"Ctrl O", "Open"},
                                           {"Ctrl R", "Reload"},
                                           {"Ctrl S", "Save the camera and settings"},
                                           {"P,  V", "Screenshot, video"},
                                           {"R", "Record to HDF5"},
                                           {"I", "The device and its speed"},
                                           {"H", "Hide the panels"},
                                           {"Ctrl Q", "Quit"},
                                           {"Ctrl click", "Type a slider's value"}});
        ImGui::EndGroup();
        stays = !ui::button("Close", -1);
    });
    return stays;
}

}  // namespace trine::viewer

#include <algorithm>
#include <cfloat>
#include <utility>

#include "apps/viewer/ui/screens.h"

namespace trine::viewer {

namespace fs = std::filesystem;
using ui::px;

FileBrowser::FileBrowser(const fs::path& folder, FolderTest can_open, FolderAction action)
    : can_open_([opens = std::move(can_open), action](const fs::path& path) {
          return opens(path) && action(path) == nullptr;
      }),
      action_of_(std::move(action)) {
    enter(folder);
}

void FileBrowser::enter(const fs::path& folder) {
    std::error_code failure, ignored;
    folder_ = fs::weakly_canonical(fs::absolute(folder, ignored), ignored);
    entries_.clear();
    for (fs::directory_iterator entry(folder_, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
        const std::string name = entry->path().filename();
        if (!name.starts_with('.')) entries_.push_back({!entry->is_directory(ignored) || can_open_(*entry), name});
    }
    std::ranges::sort(entries_);
    if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {false, ".."});
    problem_ = failure ? failure.message() : "";
    action_ = action_of_(folder_);
    typed_ = {};
    wants_focus_ = true;
}

std::optional<fs::path> FileBrowser::take(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored) || can_open_(path)) return path;
    enter(path);
    return std::nullopt;
}

std::optional<fs::path> FileBrowser::draw(const ui::Box& over) {
    std::optional<fs::path> chosen;
    bool gave_up = false, opens_folder = false;
    ui::card("open", over.centre(), {0.5f, 0.5f}, px(560), [&] {
        ui::paragraph(folder_.string(), ui::text);
        if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(-FLT_MIN);
        if (ImGui::InputTextWithHint("##path", "Type to narrow the list, or type a path and press Enter", typed_.data(),
                                     typed_.size(), ImGuiInputTextFlags_EnterReturnsTrue)) {
            chosen = folder_ / typed_.data();
        }
        ImGui::BeginChild("entries", {0, std::min(px(320), over.height() - px(action_ != nullptr ? 205 : 170))});
        if (!problem_.empty()) ui::paragraph(problem_, ui::red);
        for (const auto& [opens, name] : entries_) {
            if (name.find(typed_.data()) == std::string::npos) continue;
            ImGui::PushStyleColor(ImGuiCol_Text, opens ? ui::text : ui::accent);
            if (ImGui::Selectable((opens ? name : name + "/").c_str())) chosen = folder_ / name;
            ImGui::PopStyleColor();
            ui::name_item(name);
        }
        ImGui::EndChild();
        opens_folder = action_ != nullptr && ui::button(action_, -1);
        gave_up = ui::button("Cancel", -1);
    });
    if (opens_folder) return folder_;
    return gave_up ? fs::path() : chosen ? take(*chosen) : std::nullopt;
}

}  // namespace trine::viewer

#include <algorithm>
#include <cmath>

#include "apps/viewer/ui/screens.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using ui::px;

/// The assets beside the program's folder, as in a build or a bundle; or else the installed ones.
fs::path find_examples() {
    std::error_code ignored;
    const fs::path root = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    for (const fs::path& folder : {root / "assets", root / "share/trine/assets"}) {
        if (fs::is_directory(folder, ignored)) return fs::canonical(folder, ignored);
    }
    return {};
}

bool tile(const Example& example, ImU32 colour, float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos(), far(corner.x + width, corner.y + px(82));
    const bool pressed = ImGui::InvisibleButton(example.title, {width, far.y - corner.y});
    ui::name_item(example.title);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, far, ImGui::IsItemHovered() ? ui::raised : ui::panel, px(8));
    list.AddRect(corner, far, ImGui::IsItemHovered() ? colour : ui::rule, px(8), 0, px(1));
    list.AddText(nullptr, 0, {corner.x + px(14), corner.y + px(37)}, ui::faint, example.about, nullptr, width - px(24));
    const ui::InFont heading(ui::Font::heading);
    list.AddText({corner.x + px(14), corner.y + px(12)}, ui::text, example.title);
    return pressed;
}

Request request_for(const Example& example, const fs::path& assets) {
    Request request{.files = {assets / example.file}};
    if (example.option != nullptr) request.arguments.values[example.option] = assets / example.option_file;
    return request;
}

}  // namespace

std::optional<Request> start_screen(const ui::Box& box, std::span<const ExampleGroup> groups) {
    static const fs::path examples = find_examples();
    const float gap = px(14), width = std::min(box.width() - px(48), px(980));
    const auto columns = float(groups.size());
    const float tile_width = (width - (columns - 1) * gap) / columns;
    std::optional<Request> chosen;
    ImGui::PushStyleColor(ImGuiCol_WindowBg, ui::ground);
    ui::pane("start", box, [&] {
        ImGui::SetCursorPos(
            {std::floor((box.width() - width) / 2), std::max(px(16), std::floor((box.height() - px(500)) / 2))});
        ImGui::BeginGroup();
        {
            const ui::InFont title(ui::Font::title);
            ui::write("Trine");
        }
        ui::write("Drop a model, a splat file, a task, a deck or a run here, or try an example.", ui::faint);
        ImGui::Dummy({0, px(16)});
        if (examples.empty()) ui::write("The examples are not installed beside this program.", ui::amber);
        for (const ExampleGroup& group : examples.empty() ? std::span<const ExampleGroup>() : groups) {
            ImGui::BeginGroup();
            ui::write(group.title, group.colour);
            for (const Example& example : group.examples) {
                ImGui::Dummy({0, px(1)});
                if (tile(example, group.colour, tile_width)) chosen = request_for(example, examples);
            }
            ImGui::EndGroup();
            ImGui::SameLine(0, gap);
        }
        ImGui::EndGroup();
    });
    ImGui::PopStyleColor();
    return chosen;
}

}  // namespace trine::viewer

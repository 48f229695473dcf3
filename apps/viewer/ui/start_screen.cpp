#include <algorithm>
#include <cmath>

#include "apps/viewer/ui/screens.h"

namespace trine::viewer {
namespace {

namespace fs = std::filesystem;
using ui::px;

struct Offer {
    const char *title, *about, *file, *controls = nullptr;
};

struct Shelf {
    const char* title;
    ImU32 colour;
    std::vector<Offer> offers;
};

const std::vector<Shelf>& shelves() {
    static const std::vector<Shelf> all{
        {"Robots and splats",
         ui::green,
         {{"Garden", "A robot trots past a bonsai of splats", "garden.toml", "strider_trot.csv"},
          {"Strider", "A quadruped to pull, pose and multiply", "strider.xml"},
          {"Bonsai", "Gaussian splats to fly through and crop", "splats/bonsai.spz"}}},
        {"Control",
         ui::amber,
         {{"Cart-pole", "Swings up, and follows your goal", "control/cartpole.toml"},
          {"Walk", "Finds a gait as it goes; steer it", "control/walk.toml"},
          {"Hand", "Turns a cube to the pose you choose", "control/hand.toml"}}},
        {"Plasma",
         ui::accent,
         {{"Two streams", "Beams roll up into a vortex", "plasma/two_stream.toml"},
          {"Weibel", "Currents break into filaments", "plasma/weibel.toml"},
          {"Wakefield", "A laser pulse drives a plasma wave", "plasma/wakefield.toml"}}},
        {"Tokamak",
         ui::red,
         {{"Cyclone", "A drift wave grows around the torus", "plasma/cyclone.toml"},
          {"Zonal flow", "A flow rings, and settles", "plasma/zonal_flow.toml"},
          {"Orbits", "Trapped, passing and lost ions", "plasma/orbits.toml"}}}};
    return all;
}

/// Beside the program's folder, as in a build or a bundle; or where they are installed.
fs::path find_examples() {
    std::error_code ignored;
    const fs::path root = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    for (const fs::path& folder : {root / "assets", root / "share/trine/assets"}) {
        if (fs::is_directory(folder, ignored)) return fs::canonical(folder, ignored);
    }
    return {};
}

bool tile(const Offer& offer, ImU32 colour, float width) {
    const ImVec2 corner = ImGui::GetCursorScreenPos(), far(corner.x + width, corner.y + px(82));
    const bool pressed = ImGui::InvisibleButton(offer.title, {width, far.y - corner.y});
    ui::name_item(offer.title);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(corner, far, ImGui::IsItemHovered() ? ui::raised : ui::panel, px(8));
    list.AddRect(corner, far, ImGui::IsItemHovered() ? colour : ui::rule, px(8), 0, px(1));
    list.AddText(nullptr, 0, {corner.x + px(14), corner.y + px(37)}, ui::faint, offer.about, nullptr, width - px(24));
    const ui::InFont heading(ui::Font::heading);
    list.AddText({corner.x + px(14), corner.y + px(12)}, ui::text, offer.title);
    return pressed;
}

}  // namespace

std::optional<Example> start_screen(const ui::Box& box) {
    static const fs::path examples = find_examples();
    const float gap = px(14), width = std::min(box.width() - px(48), px(980)), tile_width = (width - 3 * gap) / 4;
    std::optional<Example> chosen;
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
        for (const Shelf& shelf : examples.empty() ? std::span<const Shelf>() : shelves()) {
            ImGui::BeginGroup();
            ui::write(shelf.title, shelf.colour);
            for (const Offer& offer : shelf.offers) {
                ImGui::Dummy({0, px(1)});
                if (tile(offer, shelf.colour, tile_width))
                    chosen = {examples / offer.file, offer.controls != nullptr ? examples / offer.controls : ""};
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

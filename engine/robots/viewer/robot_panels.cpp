#include <mujoco/mjmodel.h>

#include "engine/robots/viewer/robot_content.h"

namespace trine::viewer {
namespace {

using engine::Channel, engine::InteractiveRobots, engine::RobotSnapshot;
using ui::px;

/// Draws only the visible rows, since a model may have thousands.
void rows(int count, const std::function<void(int)>& draw) {
    ImGuiListClipper clipper;
    clipper.Begin(count);
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) draw(i);
    }
}

}  // namespace

void RobotContent::panels(Navigator& /*navigator*/, const engine::Playback& playback) {
    const auto& snapshot = dynamic_cast<const RobotSnapshot&>(*playback.snapshot);
    if (task_) task_->panel(snapshot);
    model_panel(snapshot);
    if (splats_) splats_->panel(style_.normals);
    picker_->panel(snapshot);
    controls_panel(snapshot);
    joints_panel(snapshot, playback.playing);
    contact_panel(snapshot);
    plots_panel(snapshot);
    view_panel();
}

void RobotContent::model_panel(const RobotSnapshot& snapshot) {
    constexpr float noise_for_many_worlds = 0.3f;
    if (snapshot.diverged > 0) {
        ui::paragraph(fmt::format("{} of {} worlds diverged, and stand still. A smaller timestep may help.",
                                  snapshot.diverged, snapshot.worlds),
                      ui::red);
    }
    if (snapshot.overflowed > 0) {
        ui::paragraph(fmt::format("{} of {} worlds ran out of room for contacts, and dropped some.",
                                  snapshot.overflowed, snapshot.worlds),
                      ui::amber);
    }
    if (snapshot.unconverged > 0) {
        ui::paragraph(fmt::format("In {} of {} worlds the solver gave up before it converged.", snapshot.unconverged,
                                  snapshot.worlds),
                      ui::amber);
    }
    if (!ui::section("Model", !task_)) return;
    const physics::Model& model = scene_->model;
    ui::value("Name", model.name);
    ui::value("Size", fmt::format("{} bodies, {} dofs", scene_->bodies() - 1, model.qvel.size()));
    if (is_live()) ui::value("Step", fmt::format("{:g} ms, {}", 1e3 * model.timestep, model.integrator_name()));
    if (is_live() && !task_ && keyframes_.size() > 1 && ui::choice("Keyframe", keyframe_, keyframes_))
        sent_keyframe_ = -1;

    const int before = setup_.worlds;
    if (max_worlds() > 1 && ui::slider("Worlds", setup_.worlds, 1, max_worlds(), true)) {
        reframes_ = true;
        if (is_live() && before == 1 && setup_.noise == 0)
            setup_.noise = noise_for_many_worlds;  // or all the worlds would move identically
    }
    if (is_live() && !task_ && model.ctrl.size() > 0) {
        ui::slider("Noise", setup_.noise, 0, 1, "%.2f");
        ui::tip("Added to the controls, and different in each world");
    }
    if (setup_.worlds > 1 && !scene_->scene.scenery.splats.empty())
        ui::paragraph("Only the first world has the splats.");
    if (is_live()) return;
    setup_.first_world = std::min(setup_.first_world, recorded_worlds_ - setup_.worlds);
    if (recorded_worlds_ > setup_.worlds)
        ui::slider("First world", setup_.first_world, 0, recorded_worlds_ - setup_.worlds);
}

void RobotContent::controls_panel(const RobotSnapshot& snapshot) {
    const physics::Labels& labels = scene_->model.ctrl;
    if (labels.size() == 0 || unrecorded_.contains(Channel::Kind::ctrl) ||
        !ui::section("Actuators", is_live() && !task_))
        return;
    ImGui::PushID("ctrl");
    ImGui::BeginDisabled(!is_live() || task_);
    rows(labels.size(), [&](int i) {
        if (float value = snapshot.ctrl[i]; ui::open_slider(labels.names[i], value, scene_->control_span(i))) {
            player->change<InteractiveRobots>([=](InteractiveRobots& robots) { robots.set_control(i, value); },
                                              fmt::format("ctrl {}", i));
        }
    });
    ImGui::EndDisabled();
    ImGui::PopID();
}

void RobotContent::joints_panel(const RobotSnapshot& snapshot, bool playing) {
    const physics::ModelArrays& m = scene_->arrays();
    std::vector<int> joints;
    for (int joint = 0; joint < m.count("njnt"); ++joint) {
        if (m["jnt_type"].integer(joint) >= mjJNT_SLIDE) joints.push_back(joint);
    }
    if (joints.empty() || unrecorded_.contains(Channel::Kind::qpos) || !ui::section("Joints", false)) return;
    if (is_live() && playing) ui::paragraph("Pause to hold a pose.");
    ImGui::PushID("qpos");
    ImGui::BeginDisabled(!is_live());
    rows(int(joints.size()), [&](int i) {
        const int joint = joints[i], address = m["jnt_qposadr"].integer(joint);
        const bool turns = m["jnt_type"].integer(joint) == mjJNT_HINGE;
        if (float value = snapshot.qpos[address]; ui::open_slider(
                scene_->model.qpos.names[address], value, scene_->joint_span(joint), turns ? "%.2f rad" : "%.3f m")) {
            player->change<InteractiveRobots>([=](InteractiveRobots& robots) { robots.set_joint(joint, value); },
                                              fmt::format("joint {}", joint));
        }
    });
    ImGui::EndDisabled();
    ImGui::PopID();
}

void RobotContent::contact_panel(const RobotSnapshot& snapshot) {
    constexpr int most_contacts = 8192;
    if (!ui::section("Contact", false)) return;
    ui::check("Points", shows_points_);
    ImGui::SameLine();
    ui::check("Forces", shows_forces_);
    ImGui::SameLine(0, px(16));
    ui::write(fmt::format("{} now", snapshot.contacts.size()), ui::faint);
    if (shows_forces_) ui::slider("Arrow length", force_scale_, 0.03f, 30, "%.2g×", true);
    if (!is_live() && !has_contacts_)
        ui::paragraph("This run has none. `trine run --record` can keep them, and Record does while they are shown.");
    if (!is_live()) return;

    ui::buttons("Model", setup_.mode, contact_modes);
    if (ContactMode(setup_.mode) == ContactMode::anchored) {
        ui::slider("Sweeps", setup_.sweeps, 1, max_sweeps, true);
    } else if (ContactMode(setup_.mode) == ContactMode::comfree) {
        ui::slider("Stiffness", setup_.stiffness, 0.01f, 1, "%.3f", true);
        ui::slider("Damping", setup_.damping, 0, 0.02f, "%.4f");
    }
    ui::slider("Friction", setup_.friction, 0, 3, "%.2f×");
    ui::slider("Gravity", setup_.gravity, 0, 3, "%.2f×");
    ui::slider("Max contacts", setup_.max_contacts, 1, std::max(most_contacts, setup_.max_contacts), true);
    ui::tip("In one world");
    if (task_) ui::paragraph("The planner keeps the task's own settings.");
}

void RobotContent::plots_panel(const RobotSnapshot& snapshot) {
    constexpr std::array titles{"Sensors", "Joint positions", "Controls", "Costs", "Planning time"};
    if (channels_.empty() || !ui::section("Plots", false)) return;
    for (auto first = channels_.begin(); first != channels_.end();) {
        const auto end =
            std::find_if(first, channels_.end(), [&](const Channel& one) { return one.kind != first->kind; });
        const char* title = titles.at(std::size_t(first->kind));
        const bool has = !unrecorded_.contains(first->kind);
        const bool is_open =
            has && ImGui::TreeNodeEx(title, first == channels_.begin() ? ImGuiTreeNodeFlags_DefaultOpen : 0);
        if (has) ui::name_item(title);
        if (is_open) {
            rows(int(end - first), [&](int i) {
                const std::string key = key_of(first[i]);
                const std::string value =
                    fmt::format("{:.3g}", snapshot.reading.values.at(first - channels_.begin() + i));
                if (bool on = std::ranges::count(plotted_, key) > 0; ui::check(first[i].name, on))
                    on ? plotted_.push_back(key) : void(std::erase(plotted_, key));
                ImGui::SameLine();
                ImGui::SetCursorPosX(
                    ImGui::GetCursorPosX() +
                    std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(value.c_str()).x, 0.0f));
                ui::write(value, ui::faint);
            });
            ImGui::TreePop();
        }
        first = end;
    }
    if (!plotted_.empty() && ui::button("Plot nothing", -1)) plotted_.clear();
}

void RobotContent::view_panel() {
    if (!ui::section("View", false)) return;
    if (cameras_.size() > 1) ui::choice("Seen from", camera_, cameras_);
    ui::check("Track", tracks_);
    ui::tip("The camera goes with the selected body, or else with the robot (T)");
    ImGui::SameLine();
    ui::check("Shadows", style_.shadows);
    ImGui::SameLine();
    ui::check("Reflections", style_.reflections);
    if (!scene_->scene.scenery.splats.empty()) ui::check("Splats", style_.splats);
    ui::row("Geom groups");
    const float gap = px(2), width = (ImGui::GetContentRegionAvail().x - (geom_groups - 1) * gap) / geom_groups;
    for (int group = 0; group < geom_groups; ++group) {
        if (group > 0) ImGui::SameLine(0, gap);
        const bool is_shown = std::ranges::count(style_.groups, group) > 0;
        if (ui::button(std::to_string(group), width, is_shown))
            is_shown ? void(std::erase(style_.groups, group)) : style_.groups.push_back(group);
    }
}

}  // namespace trine::viewer

#include "engine/robots/viewer/body_picker.h"

#include "engine/robots/live/interactive_robots.h"

namespace trine::viewer {
namespace {

using engine::InteractiveRobots;

constexpr const char *grab_point = "grip", *reaching = "reaching";

}  // namespace

void BodyPicker::pick(Viewport& viewport, const engine::RobotSnapshot& snapshot) {
    const bool grabs = viewport.is_pressed() && ImGui::GetIO().KeyCtrl;
    if (grabs) viewport.capture_drag(reaching, Eigen::Vector3f::Zero());
    if (grabs || viewport.is_clicked()) probe_ = viewport.probe();
    if (!probe_.is_ready()) return;

    const std::optional<engine::Hit> hit = probe_.take();
    const std::optional<engine::BodyId> body = hit ? scene_.body_of(hit->segment, snapshot.worlds) : std::nullopt;
    held_.reset();
    if (!body) return;
    held_ = {*body, snapshot.pose(*body).inverse() * hit->point, hit->point};
    if (viewport.drag_owner() == reaching) viewport.capture_drag(grab_point, hit->point);
}

void BodyPicker::pull_to(const std::optional<Eigen::Vector3f>& target) {
    if (!target) {
        if (std::exchange(pulls_, false))
            player_->change<InteractiveRobots>([](InteractiveRobots& robots) { robots.pull({}); });
        return;
    }
    if (std::exchange(pulls_, true) && held_->target == *target) return;
    held_->target = *target;
    held_->strength = strength_;
    const auto act = [pull = *held_, places = !playing](InteractiveRobots& robots) {
        robots.pull(pull);
        if (places) robots.place(pull);
    };
    player_->change<InteractiveRobots>(act, "pull");
}

void BodyPicker::overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot) {
    if (held_ && held_->body_id.world >= snapshot.worlds) deselect();
    const bool can_pull = held_ && player_ != nullptr && scene_.can_move(held_->body_id.body);
    const Eigen::Vector3f point = held_ ? snapshot.pose(held_->body_id) * held_->grab_point : Eigen::Vector3f::Zero();
    const std::optional<Eigen::Vector3f> target =
        can_pull ? viewport.handle(grab_point, point, ui::accent) : std::nullopt;
    pull_to(target);
    if (target && playing) {
        viewport.arrow(point, *target, ui::accent, 2.5f);
        viewport.label(*target, fmt::format("{:.3g} N", snapshot.pull_force), ui::text);
    } else if (held_) {
        if (!can_pull) viewport.dot(point, ui::accent, 4);
        viewport.label(point, scene_.model.body_names[held_->body_id.body], ui::text);
    }
    pick(viewport, snapshot);
}

void BodyPicker::panel(const engine::RobotSnapshot& snapshot) {
    if (!ui::section("Selection")) return;
    if (!held_) {
        return ui::paragraph(player_ != nullptr ? "Click a body, and drag its knob to pull it. Ctrl-drag does both."
                                                : "Click a body.");
    }
    const auto [world, body] = held_->body_id;
    const Eigen::Vector3f at = snapshot.pose({0, body}).translation();
    ui::value("Body", scene_.model.body_names[body] + (snapshot.worlds > 1 ? fmt::format(", world {}", world) : ""));
    ui::value("Mass", fmt::format("{:.3g} kg", scene_.arrays()["body_mass"](body)));
    if (world == 0) ui::value("Position", fmt::format("{:.3f}  {:.3f}  {:.3f}", at.x(), at.y(), at.z()));
    if (player_ != nullptr) ui::slider("Pull", strength_, 0.1f, 20, "%.2g×", true);
}

}  // namespace trine::viewer

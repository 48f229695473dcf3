#include "engine/robots/viewer/body_picker.h"

#include "engine/robots/live/interactive_robots.h"

namespace trine::viewer {
namespace {

using engine::LiveRobots;

constexpr const char *grip = "grip", *reaching = "reaching";

}  // namespace

void RobotHand::pick(Viewport& viewport, const engine::RobotMoment& moment) {
    const bool grabs = viewport.is_pressed() && ImGui::GetIO().KeyCtrl;
    if (grabs) viewport.claim(reaching, Eigen::Vector3f::Zero());
    if (grabs || viewport.is_clicked()) probe_ = viewport.probe();
    if (!probe_.is_ready()) return;

    const std::optional<engine::Hit> hit = probe_.take();
    const std::optional<engine::BodyId> body = hit ? scene_.body_of(hit->segment, moment.worlds) : std::nullopt;
    held_.reset();
    if (!body) return;
    held_ = {*body, moment.pose(*body).inverse() * hit->point, hit->point};
    if (viewport.holder() == reaching) viewport.claim(grip, hit->point);
}

void RobotHand::pull_to(const std::optional<Eigen::Vector3f>& target) {
    if (!target) {
        if (std::exchange(pulls_, false)) player_->change<LiveRobots>([](LiveRobots& robots) { robots.pull({}); });
        return;
    }
    if (std::exchange(pulls_, true) && held_->target == *target) return;
    held_->target = *target;
    held_->strength = strength_;
    const auto act = [pull = *held_, places = !playing](LiveRobots& robots) {
        robots.pull(pull);
        if (places) robots.place(pull);
    };
    player_->change<LiveRobots>(act, "pull");
}

void RobotHand::overlay(Viewport& viewport, const engine::RobotMoment& moment) {
    if (held_ && held_->held.world >= moment.worlds) deselect();
    const bool can_pull = held_ && player_ != nullptr && scene_.can_move(held_->held.body);
    const Eigen::Vector3f point = held_ ? moment.pose(held_->held) * held_->grip : Eigen::Vector3f::Zero();
    const std::optional<Eigen::Vector3f> target = can_pull ? viewport.handle(grip, point, ui::accent) : std::nullopt;
    pull_to(target);
    if (target && playing) {
        viewport.arrow(point, *target, ui::accent, 2.5f);
        viewport.label(*target, fmt::format("{:.3g} N", moment.pull_force), ui::text);
    } else if (held_) {
        if (!can_pull) viewport.dot(point, ui::accent, 4);
        viewport.label(point, scene_.model.body_names[held_->held.body], ui::text);
    }
    pick(viewport, moment);
}

void RobotHand::panel(const engine::RobotMoment& moment) {
    if (!ui::section("Selection")) return;
    if (!held_) {
        return ui::paragraph(player_ != nullptr ? "Click a body, and drag its knob to pull it. Ctrl-drag does both."
                                                : "Click a body.");
    }
    const auto [world, body] = held_->held;
    const Eigen::Vector3f at = moment.pose({0, body}).translation();
    ui::value("Body", scene_.model.body_names[body] + (moment.worlds > 1 ? fmt::format(", world {}", world) : ""));
    ui::value("Mass", fmt::format("{:.3g} kg", scene_.arrays()["body_mass"](body)));
    if (world == 0) ui::value("Position", fmt::format("{:.3f}  {:.3f}  {:.3f}", at.x(), at.y(), at.z()));
    if (player_ != nullptr) ui::slider("Pull", strength_, 0.1f, 20, "%.2g×", true);
}

}  // namespace trine::viewer

#include "engine/robots/viewer/task_panel.h"

#include "engine/robots/live/goals.h"
#include "engine/robots/live/interactive_robots.h"

namespace trine::viewer {
namespace {

using Eigen::Quaternionf, Eigen::Vector3f;

constexpr std::size_t max_shown_numbers = 4;
constexpr ImU32 sample_colour = IM_COL32(214, 84, 236, 255);  // visible on light and dark ground
constexpr float weight_range = 100;  // the slider spans this factor each way from the file's weight

void weight_slider(const char* label, float& weight, float given) {
    const float usual = given != 0 ? std::abs(given) : 1, sign = given < 0 ? -1 : 1;
    float size = std::max(sign * weight, usual / weight_range);
    if (ui::slider(label, size, usual / weight_range, usual * weight_range, weight == 0 ? "off" : "%.4g", true))
        weight = size > usual / weight_range ? sign * size : 0;
}

void show_diagnosis(const engine::Diagnosis& diagnosis) {
    constexpr std::size_t shown = 4;
    for (const std::string& warning : diagnosis.warnings) ui::paragraph("Warning: " + warning, ui::amber);
    if (diagnosis.has_samples) {
        ui::value("Effective",
                  fmt::format("{:.3g} samples; {:.0f}% fail", diagnosis.effective, 100 * diagnosis.failed_share));
        ui::value("Noise", fmt::format("{:.2g} of the widest", diagnosis.noise_factor));
    }
    for (const engine::TermShare& term : std::span(diagnosis.terms).first(std::min(shown, diagnosis.terms.size()))) {
        const std::string spread =
            diagnosis.has_samples ? fmt::format(", {:.0f}% of spread", 100 * term.of_spread) : "";
        ui::value(term.name, fmt::format("{:.0f}% of cost{}", 100 * term.of_cost, spread));
    }
}

}  // namespace

TaskPanel::TaskPanel(const engine::RobotScene& scene, engine::Player& player)
    : scene_(scene), terms_(scene.task->cost), player_(player) {
    for (const Term& term : terms_)
        given_.push_back({term.weight, term.final_weight, engine::expanded_goal(scene, term)});
    edits_ = sent_ = given_;

    const SnapshotPtr snapshot = player.playback().snapshot;
    bool is_partial = true;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        const auto handle =
            engine::handle_of(scene, terms_[i], given_[i].goal, dynamic_cast<const engine::RobotSnapshot&>(*snapshot));
        if (!handle) continue;
        draggable_.push_back(terms_[i].name);
        if (draggable_.size() > 2 && (!is_partial || handle->is_partial)) continue;
        dragged_ = terms_[i].name;
        is_partial = handle->is_partial;
    }
}

void TaskPanel::serialise(Settings& settings) {
    settings("samples", shows_samples_);
    settings.one_of("dragged_goal", dragged_, draggable_);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        settings(fmt::format("cost.{}.weight", terms_[i].name), edits_[i].weight);
        settings(fmt::format("cost.{}.final_weight", terms_[i].name), edits_[i].final_weight);
        settings.numbers(fmt::format("cost.{}.goal", terms_[i].name), edits_[i].goal);
    }
}

void TaskPanel::send_changes() {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        if (std::exchange(sent_[i], edits_[i]) == edits_[i]) continue;
        const auto change = [name = terms_[i].name, edit = edits_[i]](engine::InteractiveRobots& robots) {
            robots.set_term(name, edit.weight, edit.final_weight, edit.goal);
        };
        player_.change<engine::InteractiveRobots>(change, "term " + terms_[i].name);
    }
}

void TaskPanel::panel(const engine::RobotSnapshot& snapshot) {
    const Task& task = *scene_.task;
    const std::span costs =
        std::span(snapshot.reading.values).last(terms_.size() + 2);  // the total, each term's, and the time
    if (ui::section("Planner")) {
        const bool is_late = costs.back() > 1e3 * task.period;
        const std::string method =
            task.planner.method == Method::ilqg ? "none: iLQG" : std::to_string(task.planner.samples);
        ui::value("Samples", fmt::format("{} over {:g} s", method, task.planner.horizon));
        ui::value("Planning", fmt::format("{:.3g} ms, every {:g} ms", costs.back(), 1e3 * task.period),
                  is_late ? ui::amber : ui::text);
        if (is_late) ui::tip("The world waits for each plan, so it runs slower than real time");
        ui::value("Cost", fmt::format("{:.4g}", costs.front()));
        ui::check("Sampled paths", shows_samples_);
    }
    if (ui::section("Diagnosis")) show_diagnosis(snapshot.diagnosis);
    if (ui::section("Weights")) {
        for (std::size_t i = 0; i < terms_.size(); ++i) {
            Edit& edit = edits_[i];
            // One slider serves both weights, in the file's ratio.
            const bool is_final = given_[i].weight == 0 && given_[i].final_weight != 0;
            float& leading = is_final ? edit.final_weight : edit.weight;
            const float before = leading;
            weight_slider(terms_[i].name.c_str(), leading, is_final ? given_[i].final_weight : given_[i].weight);
            if (leading != before && given_[i].weight != 0)
                edit.final_weight = edit.weight * given_[i].final_weight / given_[i].weight;
            ui::tip(fmt::format("It now costs {:.3g}. Its final weight is {:.4g}", costs[i + 1], edit.final_weight));
        }
        ImGui::BeginDisabled(edits_ == given_);
        if (ui::button("Back to the file's", -1)) edits_ = given_;
        ImGui::EndDisabled();
    }
    if (!ui::section("Goals")) return;
    if (draggable_.size() > 1) ui::choice("Knob for", dragged_, draggable_);
    ImGui::PushID("goals");
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        std::vector<float>& goal = edits_[i].goal;
        if (!goal.empty() && goal.size() <= max_shown_numbers) ui::numbers(terms_[i].name, goal, 0.002f);
    }
    ImGui::PopID();
}

engine::BoundingSphere TaskPanel::with_goals(engine::BoundingSphere sphere,
                                             const engine::RobotSnapshot& snapshot) const {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        const auto handle = engine::handle_of(scene_, terms_[i], edits_[i].goal, snapshot);
        const float beyond = handle ? (handle->point - sphere.centre).norm() - sphere.radius : 0;
        if (beyond > 0) {
            sphere = {sphere.centre + beyond / 2 * (handle->point - sphere.centre).normalized(),
                      sphere.radius + beyond / 2};
        }
    }
    return sphere;
}

void TaskPanel::draw_samples(const Viewport& viewport, const engine::PlannerPaths& planner_paths) const {
    for (int sample = planner_paths.samples - 1; sample >= 0; --sample) {
        const float rank = float(sample) / float(planner_paths.samples);
        const ImU32 colour = sample == 0 ? ui::green : ui::with_alpha(sample_colour, std::lerp(0.9f, 0.35f, rank));
        for (int point = 0; point < planner_paths.points; ++point) {
            const std::size_t first = std::size_t(sample * planner_paths.points + point) * planner_paths.steps;
            viewport.path(std::span(planner_paths.positions).subspan(first, planner_paths.steps), colour,
                          sample == 0 ? 2.5f : 1.2f);
        }
    }
}

void TaskPanel::drag_goal(Viewport& viewport, const engine::RobotSnapshot& snapshot, std::size_t i) {
    constexpr float arm_pixels = 70;
    const Term& term = terms_[i];
    std::vector<float>& goal = edits_[i].goal;
    const std::optional<engine::GoalHandle> handle = engine::handle_of(scene_, term, goal, snapshot);
    if (!handle) return;

    const std::string name = "goal " + term.name;
    if (!handle->rotations) {
        const bool is_velocity = term.quantity == Quantity::velocity;
        is_velocity ? viewport.arrow(handle->from, handle->point, ui::amber)
                    : viewport.line(handle->from, handle->point, ui::with_alpha(ui::amber, 0.6f));
        const auto level = is_velocity ? std::optional<Vector3f>(Vector3f::UnitZ()) : std::nullopt;
        if (const auto point = viewport.handle(name, handle->point, ui::amber, level))
            goal = handle->goal_for(*point, Quaternionf::Identity());
        return viewport.label(handle->point, term.name, ui::amber);
    }
    const float arm = viewport.length_of(arm_pixels, handle->from);
    for (int axis = 0; axis < 3; ++axis) {
        const Vector3f wanted = (*handle->rotations)[0] * Vector3f::Unit(axis),
                       present = (*handle->rotations)[1] * Vector3f::Unit(axis);
        viewport.line(handle->from, handle->from + arm * wanted, ui::with_alpha(ui::axis_colours[axis], 0.6f));
        viewport.line(handle->from, handle->from + 0.6f * arm * present, ui::axis_colours[axis], 3);
        const auto point = viewport.handle(fmt::format("{} {}", name, "xyz"[axis]), handle->from + arm * wanted,
                                           ui::axis_colours[axis]);
        if (point && *point != handle->from)
            goal = handle->goal_for(*point, Quaternionf::FromTwoVectors(wanted, *point - handle->from));
    }
}

void TaskPanel::overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot) {
    if (shows_samples_ && snapshot.planner_paths) draw_samples(viewport, *snapshot.planner_paths);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        if (terms_[i].name == dragged_) drag_goal(viewport, snapshot, i);
    }
}

}  // namespace trine::viewer

#include "engine/robots/viewer/splats_panel.h"

#include <numbers>

#include "engine/scene/rigging.h"
#include "engine/scene/splats_pose.h"
#include "foundation/atomic_files.h"
#include "splatting/arrays.h"
#include "splatting/cameras/placing.h"

namespace trine::viewer {
namespace {

using Eigen::Isometry3f, Eigen::Vector3f;

const std::vector<std::string> tool_names{"None", "Move", "Turn", "Scale", "Measure", "Crop"};
constexpr float handle_reach = 90;  // pixels
constexpr float min_factor = 1e-6f, degrees_in_a_radian = 180 / std::numbers::pi_v<float>;

Placement followed_by(const Placement& first, const Placement& second) {
    return {second.position + second.rotation * (second.scale * first.position), second.rotation * first.rotation,
            second.scale * first.scale};
}

}  // namespace

Placement SplatsPanel::Edit::placement() const {
    return {offset, splatting::rotation_by_degrees(degrees.cast<double>()).cast<float>(), factor};
}

SplatsPanel::SplatsPanel(const engine::RobotScene& scene, std::filesystem::path file)
    : scene_(scene), file_(std::move(file)) {
    for (const BodySplats& set : scene.scene.scenery.splats) {
        names_.push_back(set.name);
        edits_.emplace_back();
        if (const auto crop = engine::pose_in(scene.toml, set.name).crop) edits_.back().crop = crop->cast<float>();
    }
}

std::vector<Placement> SplatsPanel::placements() const {
    std::vector<Placement> all;
    for (std::size_t i = 0; i < edits_.size(); ++i)
        all.push_back(followed_by(scene_.scene.scenery.splats[i].placement, edits_[i].placement()));
    return all;
}

void SplatsPanel::serialise(Settings& settings) {
    settings.one_of("splats_set", set_, names_);
    // Copies are listed, so an edit redraws the picture, and is not applied again to the scene that was saved with it.
    for (std::size_t i = 0; i < edits_.size(); ++i) {
        const Edit& edit = edits_[i];
        std::array copy{edit.offset.x(),  edit.offset.y(),  edit.offset.z(), edit.degrees.x(),
                        edit.degrees.y(), edit.degrees.z(), edit.factor};
        settings.numbers("splats_edit." + names_[i], copy);
    }
}

void SplatsPanel::save() {
    std::string text = read_toml_text(file_);
    for (std::size_t i = 0; i < edits_.size(); ++i) {
        const Edit& edit = edits_[i];
        engine::SplatsPose pose = engine::pose_in(text, names_[i]);
        const bool has_new_crop = edit.crop && !(pose.crop && pose.crop->cast<float>().isApprox(*edit.crop));
        if (edit.offset.isZero(0) && edit.degrees.isZero(0) && edit.factor == 1 && !has_new_crop) continue;
        const Eigen::Quaterniond turn = edit.placement().rotation.cast<double>().normalized();
        pose.position = edit.offset.cast<double>() + turn * (double(edit.factor) * pose.position);
        pose.rotation = turn * pose.rotation;
        pose.scale *= edit.factor;
        if (has_new_crop) pose.crop = edit.crop->cast<double>();
        text = engine::with_pose(text, names_[i], pose);
    }
    publish_text(link_target(file_), text);
}

void SplatsPanel::measure_panel() {
    if (ends_.size() < 2) return ui::paragraph("Click two points whose distance you know, and then type it.");
    const float measured = (ends_[1] - ends_[0]).norm();
    float length = measured;
    if (!ui::numbers("Length", {&length, 1}, measured / ui::px(300)) || !std::isnormal(length / measured) || length < 0)
        return;
    // About the body's origin, so that the floor stays at its height.
    const float ratio = length / measured;
    edits_[set_].factor *= ratio;
    edits_[set_].offset *= ratio;
    for (Vector3f& end : ends_) end *= ratio;
}

void SplatsPanel::crop_panel() {
    std::optional<Eigen::AlignedBox3f>& crop = edits_[set_].crop;
    if (!crop) {
        if (!ui::button("Add a box", -1)) return;
        const Placement placed = placements()[set_];
        crop = splatting::bounds_of(scene_.scene.scenery.splats[set_].splats)
                   .transformed(Eigen::Affine3f(Eigen::Translation3f(placed.position) * placed.rotation *
                                                Eigen::Scaling(placed.scale)));
    }
    const float pace = crop->sizes().maxCoeff() / ui::px(600);
    if (ui::numbers("From", {crop->min().data(), 3}, pace)) crop->min() = crop->min().cwiseMin(crop->max());
    if (ui::numbers("To", {crop->max().data(), 3}, pace)) crop->max() = crop->max().cwiseMax(crop->min());
}

void SplatsPanel::panel(bool& shows_collider) {
    if (!ui::section("Place splats", false)) return;
    if (names_.size() > 1 && ui::choice("Set", set_, names_)) ends_.clear();
    Edit& edit = edits_[set_];
    if (ui::choice("Tool", tool_, tool_names)) ends_.clear();
    ui::numbers("Move by", {edit.offset.data(), 3}, 0.005f);
    ui::numbers("Turn by", {edit.degrees.data(), 3}, 0.2f);
    if (ui::numbers("Scale by", {&edit.factor, 1}, edit.factor / ui::px(300)))
        edit.factor = std::max(edit.factor, min_factor);
    if (Tool(tool_) == Tool::measure) measure_panel();
    if (Tool(tool_) == Tool::crop) crop_panel();
    ui::check("Show the collider", shows_collider);
    if (ui::button("Save the scene", -1)) {
        try {
            save();
            error_.clear();
        } catch (const std::runtime_error& error) {
            error_ = error.what();
        }
    }
    ui::tip("Saving also crops the splats, and moves their collider");
    if (!error_.empty()) ui::paragraph(error_, ui::red);
}

void SplatsPanel::move_handles(Viewport& viewport, const Isometry3f& body) {
    Vector3f& offset = edits_[set_].offset;
    const Vector3f centre = body * offset;
    const float reach = viewport.length_of(handle_reach, centre);
    for (int axis = 0; axis < 3; ++axis) {
        const Vector3f along = body.linear().col(axis), tip = centre + reach * along;
        viewport.line(centre, tip, ui::axis_colours[axis], 2);
        if (const auto point = viewport.slider(fmt::format("move {}", "xyz"[axis]), tip, ui::axis_colours[axis], along))
            offset[axis] += along.dot(*point - tip);
    }
}

void SplatsPanel::turn_handles(Viewport& viewport, const Isometry3f& body) {
    constexpr int ring_segments = 48;
    Edit& edit = edits_[set_];
    const Vector3f centre = body * edit.offset;
    const float reach = viewport.length_of(handle_reach, centre);
    for (int axis = 0; axis < 3; ++axis) {
        const Vector3f u = body.linear().col((axis + 1) % 3), v = body.linear().col((axis + 2) % 3);
        const auto on_ring = [&](float degrees) -> Vector3f {
            return centre +
                   reach * (std::cos(degrees / degrees_in_a_radian) * u + std::sin(degrees / degrees_in_a_radian) * v);
        };
        std::vector<Vector3f> ring;
        for (int i = 0; i <= ring_segments; ++i) ring.push_back(on_ring(360.0f * float(i) / ring_segments));
        viewport.path(ring, ui::axis_colours[axis], 1.5f);
        if (const auto point = viewport.handle(fmt::format("turn {}", "xyz"[axis]), on_ring(edit.degrees[axis]),
                                               ui::axis_colours[axis], u.cross(v)))
            edit.degrees[axis] = degrees_in_a_radian * std::atan2(v.dot(*point - centre), u.dot(*point - centre));
    }
}

void SplatsPanel::scale_handle(Viewport& viewport, const Isometry3f& body) {
    Edit& edit = edits_[set_];
    const Vector3f centre = body * edit.offset, right = viewport.camera().rotation.col(0);
    // The handle moves by its reach for each doubling.
    const float reach = viewport.length_of(handle_reach, centre);
    const Vector3f tip = centre + reach * (1 + std::log2(edit.factor)) * right;
    viewport.line(centre, tip, ui::amber, 2);
    if (const auto point = viewport.slider("scale", tip, ui::amber, right))
        edit.factor = std::exp2(right.dot(*point - centre) / reach - 1);
}

void SplatsPanel::measure(Viewport& viewport, const Isometry3f& body) {
    if (viewport.is_clicked()) probe_ = viewport.probe();
    if (const std::optional<engine::Hit> hit = probe_.is_ready() ? probe_.take() : std::nullopt) {
        if (ends_.size() == 2) ends_.clear();
        ends_.push_back(body.inverse() * hit->point);
    }
    for (const Vector3f& end : ends_) viewport.dot(body * end, ui::amber, 4);
    if (ends_.size() < 2) return;
    viewport.line(body * ends_[0], body * ends_[1], ui::amber, 2);
    viewport.label(body * ((ends_[0] + ends_[1]) / 2), fmt::format("{:.4g} m", (ends_[1] - ends_[0]).norm()), ui::text);
}

void SplatsPanel::overlay(Viewport& viewport, const engine::RobotSnapshot& snapshot) {
    const Isometry3f body =
        snapshot.pose({0, engine::id_of(scene_.arrays(), "body", scene_.scene.scenery.splats[set_].body)});
    switch (Tool(tool_)) {
        case Tool::none: return;
        case Tool::move: return move_handles(viewport, body);
        case Tool::turn: return turn_handles(viewport, body);
        case Tool::scale: return scale_handle(viewport, body);
        case Tool::measure: return measure(viewport, body);
        case Tool::crop:
            if (auto& crop = edits_[set_].crop) viewport.box_handles("crop", *crop, body);
    }
}

}  // namespace trine::viewer

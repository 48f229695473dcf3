#include "apps/viewer/viewport.h"

namespace trine::viewer {
namespace {

using Eigen::Vector2f;
using ui::px;

constexpr ImU32 shadow = IM_COL32(0, 0, 0, 170);

ImDrawList& canvas() { return *ImGui::GetBackgroundDrawList(); }
Vector2f vector_of(ImVec2 at) { return {at.x, at.y}; }
ImVec2 point_of(const Vector2f& at) { return {at.x(), at.y()}; }
float thickness(float width) { return width * ui::scale(); }

bool has_moved(int button) { return ImGui::GetIO().MouseDragMaxDistanceSqr[button] > px(4) * px(4); }
bool is_released_in_place() {
    return ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !has_moved(ImGuiMouseButton_Left);
}

}  // namespace

void Viewport::begin(const ui::Box& box, const Camera& camera) {
    box_ = box;
    camera_ = camera;
    lens_ = splatting::intrinsics_of(camera);
    hovered_ = !ImGui::GetIO().WantCaptureMouse && box.contains(ImGui::GetMousePos());
    for (int button = 0; button < std::ssize(began_here_); ++button) {
        if (ImGui::IsMouseClicked(button)) began_here_[button] = hovered_;
    }
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
        pressed_twice_ = hovered_ && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) drag_owner_.clear();
}

Vector2f Viewport::pointer() const {
    return (vector_of(ImGui::GetMousePos()) - vector_of(box_.low()))
        .cwiseQuotient(Vector2f(box_.width(), box_.height()));
}

ImVec2 Viewport::on_screen(const Point& at) const {
    constexpr float far_outside = 1e5f;
    const auto place = [&](float pixel, int pixels, float first, float size) {
        return first + std::clamp(pixel / float(pixels) * size, -far_outside, far_outside);
    };
    const Vector2f pixel = splatting::pixel_of(lens_, at);
    return {place(pixel.x(), camera_.width, box_.left, box_.width()),
            place(pixel.y(), camera_.height, box_.top, box_.height())};
}

std::optional<ImVec2> Viewport::project(const Point& point) const {
    const Point at = in_camera(point);
    return at.z() > camera_.near && at.allFinite() ? std::optional(on_screen(at)) : std::nullopt;
}

float Viewport::length_of(float pixels, const Point& at) const {
    return px(pixels) * float(camera_.height) / box_.height() / camera_.fy * in_camera(at).z();
}

void Viewport::line(const Point& from, const Point& to, ImU32 colour, float width) const {
    Point a = in_camera(from), b = in_camera(to);
    if (a.z() > b.z()) std::swap(a, b);
    if (!(b.z() > camera_.near) || !a.allFinite()) return;
    if (a.z() < camera_.near) a += (b - a) * (camera_.near - a.z()) / (b.z() - a.z());
    canvas().AddLine(on_screen(a), on_screen(b), colour, thickness(width));
}

void Viewport::path(std::span<const Point> points, ImU32 colour, float width) const {
    std::optional<Vector2f> last;
    for (const Point& point : points) {
        const std::optional<ImVec2> at = project(point);
        if (!at || (last && (vector_of(*at) - *last).norm() < 2))
            continue;  // very short segments make spikes at the joins
        canvas().PathLineTo(*at);
        last = vector_of(*at);
    }
    canvas().PathStroke(colour, 0, thickness(width));
}

void Viewport::arrow(const Point& from, const Point& to, ImU32 colour, float width) const {
    const std::optional<ImVec2> tail = project(from), tip = project(to);
    if (!tail || !tip) return;
    const Vector2f way = vector_of(*tip) - vector_of(*tail);
    const Vector2f head = std::min(px(5 * width), way.norm()) * way.normalized(), base = vector_of(*tip) - head;
    const Vector2f side = 0.4f * Vector2f(-head.y(), head.x());
    canvas().AddLine(*tail, point_of(base), colour, thickness(width));
    canvas().AddTriangleFilled(*tip, point_of(base + side), point_of(base - side), colour);
}

void Viewport::outline(const Eigen::AlignedBox3f& box, ImU32 colour, const Eigen::Isometry3f& frame) const {
    using Corner = Eigen::AlignedBox3f::CornerType;
    for (int corner = 0; corner < 8; ++corner) {
        for (const int axis : {1, 2, 4}) {
            if ((corner & axis) == 0)
                line(frame * box.corner(Corner(corner)), frame * box.corner(Corner(corner | axis)), colour);
        }
    }
}

void Viewport::dot(const Point& point, ImU32 colour, float radius) const {
    const std::optional<ImVec2> at = project(point);
    if (!at) return;
    canvas().AddCircleFilled(*at, px(radius + 1), shadow);
    canvas().AddCircleFilled(*at, px(radius), colour);
}

void Viewport::label(const Point& point, const std::string& words, ImU32 colour, bool centred) const {
    const std::optional<ImVec2> at = project(point);
    if (!at) return;
    const Vector2f size = vector_of(ImGui::CalcTextSize(words.c_str())), margin(px(5), px(2));
    const Vector2f corner =
        (vector_of(*at) + Vector2f(centred ? -size.x() / 2 : px(17), -size.y() / 2)).array().round();
    canvas().AddRectFilled(point_of(corner - margin), point_of(corner + size + margin), shadow, px(4));
    canvas().AddText(point_of(corner), colour, words.c_str());
}

bool Viewport::is_pressed() const {
    return hovered_ && drag_owner_.empty() && ImGui::IsMouseClicked(ImGuiMouseButton_Left);
}

bool Viewport::is_clicked() const { return began_here_[ImGuiMouseButton_Left] && is_released_in_place(); }

bool Viewport::is_double_clicked() const { return pressed_twice_ && is_released_in_place(); }

void Viewport::capture_drag(const std::string& drag_owner, const Point& anchor) {
    drag_owner_ = drag_owner;
    anchor_ = anchor;
    began_here_[ImGuiMouseButton_Left] = false;
}

std::optional<Vector2f> Viewport::camera_drag(int button) const {
    const Vector2f movement = vector_of(ImGui::GetIO().MouseDelta);
    if (!began_here_[button] || !ImGui::IsMouseDown(button) || !has_moved(button) || movement.isZero())
        return std::nullopt;
    return movement / box_.height();
}

Viewport::Point Viewport::under_pointer(const Point& in_plane, const std::optional<Point>& normal) const {
    constexpr float grazing = 0.1f;
    const Vector2f pixel = pointer().cwiseProduct(Vector2f(camera_.width, camera_.height));
    const Point local = splatting::ray_through(lens_, pixel),
                ray = camera_.rotation * local / std::max(local.z(), grazing);
    const Point to_plane = in_plane - camera_.position;
    Point facing = camera_.position + in_camera(in_plane).z() * ray;
    if (!normal) return facing;
    const float slope = ray.dot(*normal) * std::copysign(1.0f, to_plane.dot(*normal));
    if (slope < grazing) return facing - (facing - in_plane).dot(*normal) * *normal;
    return camera_.position + std::abs(to_plane.dot(*normal)) / slope * ray;
}

std::optional<Viewport::Point> Viewport::handle(const std::string& name, const Point& point, ImU32 colour,
                                                const std::optional<Point>& normal) {
    if (const std::optional<ImVec2> at = project(point); at && box_.contains(*at)) {
        const float reach = px(12);
        const ui::Box around{at->x - reach, at->y - reach, at->x + reach, at->y + reach};
        const bool is_near = hovered_ && around.contains(ImGui::GetMousePos());
        ui::places()[name] = around;
        if (is_near && is_pressed()) capture_drag(name, point);
        dot(point, colour, 5);
        canvas().AddCircle(*at, px(is_near || drag_owner_ == name ? 11 : 9), colour, 0, thickness(1.5f));
    }
    if (drag_owner_ != name || !has_moved(ImGuiMouseButton_Left)) return std::nullopt;
    return under_pointer(anchor_, normal);
}

std::optional<Viewport::Point> Viewport::slider(const std::string& name, const Point& point, ImU32 colour,
                                                const Point& along) {
    const Point forward = camera_.rotation.col(2);
    return handle(name, point, colour, (forward - forward.dot(along) * along).normalized());
}

void Viewport::box_handles(const std::string& name, Eigen::AlignedBox3f& box, const Eigen::Isometry3f& frame) {
    outline(box, ui::with_alpha(ui::text, 0.7f), frame);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const bool is_high = face % 2 == 0;
        float& side = (is_high ? box.max() : box.min())[axis];
        Point middle = box.center();
        middle[axis] = side;
        const std::string label = fmt::format("{} {}{}", name, is_high ? "+" : "−", "xyz"[axis]);
        if (const auto point = slider(label, frame * middle, ui::axis_colours[axis], frame.linear().col(axis))) {
            const float wanted = (frame.inverse() * *point)[axis];
            side = is_high ? std::max(wanted, box.min()[axis]) : std::min(wanted, box.max()[axis]);
        }
    }
}

Probe Viewport::probe() {
    const ImVec2 pointer = ImGui::GetMousePos();
    return Probe(
        render_thread_.probe({(pointer.x - box_.left) / box_.width(), (pointer.y - box_.top) / box_.height()}));
}

}  // namespace trine::viewer

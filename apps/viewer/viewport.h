// Overlays and picking on the scene's picture. It uses the camera of the frame that is on the screen.
#pragma once

#include "apps/viewer/render_thread.h"
#include "apps/viewer/ui/widgets.h"
#include "splatting/cameras/lens_model.h"

namespace trine::viewer {

/// An asynchronous pick: what lies under a point of the picture, once the render thread has answered.
class Probe {
public:
    Probe() = default;
    explicit Probe(std::future<std::optional<engine::Hit>> answer) : answer_(std::move(answer)) {}

    [[nodiscard]] bool is_waiting() const { return answer_.valid(); }
    [[nodiscard]] bool is_ready() const {
        return is_waiting() && answer_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }
    std::optional<engine::Hit> take() { return answer_.get(); }

private:
    std::future<std::optional<engine::Hit>> answer_;
};

class Viewport {
public:
    using Point = Eigen::Vector3f;

    explicit Viewport(RenderThread& render_thread) : render_thread_(render_thread) {}

    /// Once in each frame of the window.
    void begin(const ui::Box& box, const Camera& camera);
    [[nodiscard]] const Camera& camera() const { return camera_; }

    [[nodiscard]] std::optional<ImVec2> project(const Point& point) const;
    /// The world length that spans that many pixels at the point's depth.
    [[nodiscard]] float length_of(float pixels, const Point& at) const;

    // Widths are in pixels at a scale of 1.
    void line(const Point& from, const Point& to, ImU32 colour, float width = 1) const;
    void path(std::span<const Point> points, ImU32 colour, float width = 1) const;
    void arrow(const Point& from, const Point& to, ImU32 colour, float width = 2) const;
    void outline(const Eigen::AlignedBox3f& box, ImU32 colour,
                 const Eigen::Isometry3f& frame = Eigen::Isometry3f::Identity()) const;
    void dot(const Point& point, ImU32 colour, float radius) const;
    void label(const Point& point, const std::string& words, ImU32 colour, bool centred = false) const;

    [[nodiscard]] bool is_hovered() const { return hovered_; }
    /// The pointer's position, as fractions of the picture's width and height.
    [[nodiscard]] Eigen::Vector2f pointer() const;
    /// Whether the left button has just gone down here, and no handle has captured the drag.
    [[nodiscard]] bool is_pressed() const;
    /// Whether the left button has just been released without moving.
    [[nodiscard]] bool is_clicked() const;
    /// Whether that release ends a double-click, even on a handle, which the first click may have put there.
    [[nodiscard]] bool is_double_clicked() const;
    /// The name of the handle that has captured the current drag; empty if the camera has it.
    [[nodiscard]] const std::string& drag_owner() const { return drag_owner_; }
    void capture_drag(const std::string& drag_owner, const Point& anchor);
    /// The pointer's movement in this frame, in units of the picture's height, if that button is dragging the camera.
    [[nodiscard]] std::optional<Eigen::Vector2f> camera_drag(int button) const;

    /// Draws a handle. While it is dragged, returns the point under the pointer, in a plane through the drag's start.
    /// The plane faces the camera, unless a normal is given.
    std::optional<Point> handle(const std::string& name, const Point& point, ImU32 colour,
                                const std::optional<Point>& normal = {});
    /// A handle that is dragged along a unit vector, in the plane through it that most nearly faces the camera.
    std::optional<Point> slider(const std::string& name, const Point& point, ImU32 colour, const Point& along);
    /// Outlines a box that is given in a frame of its own, with a handle on each face.
    void box_handles(const std::string& name, Eigen::AlignedBox3f& box,
                     const Eigen::Isometry3f& frame = Eigen::Isometry3f::Identity());
    [[nodiscard]] Point under_pointer(const Point& in_plane, const std::optional<Point>& normal = {}) const;
    Probe probe();

private:
    [[nodiscard]] Point in_camera(const Point& point) const {
        return camera_.rotation.transpose() * (point - camera_.position);
    }
    [[nodiscard]] ImVec2 on_screen(const Point& in_camera) const;

    RenderThread& render_thread_;
    ui::Box box_;
    Camera camera_;
    kernel::Intrinsics lens_{};
    bool hovered_ = false;
    std::array<bool, 3> began_here_{};  // whether each button's latest press was in the viewport
    bool pressed_twice_ = false;        // whether the left button's latest press was a double-click here
    std::string drag_owner_;
    Point anchor_ = Point::Zero();
};

}  // namespace trine::viewer

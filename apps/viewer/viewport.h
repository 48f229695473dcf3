// The picture of the scene as something to draw over and to point at. It goes by the frame that is on the screen.
#pragma once

#include "apps/viewer/render_thread.h"
#include "apps/viewer/ui/widgets.h"

namespace trine::viewer {

/// What lies under a point of the picture, once the painter has looked.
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

    explicit Viewport(Painter& painter) : painter_(painter) {}

    /// Once in each frame of the window.
    void begin(const ui::Box& box, const Camera& camera);
    [[nodiscard]] const Camera& camera() const { return camera_; }

    [[nodiscard]] std::optional<ImVec2> project(const Point& point) const;
    /// The length that so many pixels show, at the point's depth.
    [[nodiscard]] float length_of(float pixels, const Point& at) const;

    // Widths are in pixels at a scale of 1.
    void line(const Point& from, const Point& to, ImU32 colour, float width = 1) const;
    void path(std::span<const Point> points, ImU32 colour, float width = 1) const;
    void arrow(const Point& from, const Point& to, ImU32 colour, float width = 2) const;
    void outline(const Eigen::AlignedBox3f& box, ImU32 colour, float width = 1) const;
    void dot(const Point& point, ImU32 colour, float radius) const;
    void label(const Point& point, const std::string& words, ImU32 colour, bool centred = false) const;

    [[nodiscard]] bool is_hovered() const { return hovered_; }
    /// As shares of the picture's width and height.
    [[nodiscard]] Eigen::Vector2f pointer() const;
    /// Whether the left button has just gone down here, and nothing has claimed that.
    [[nodiscard]] bool is_pressed() const;
    /// Whether it has just come up again without moving.
    [[nodiscard]] bool is_clicked() const;
    /// Whether that ends a double-click, even on a handle, which the first click may have put there.
    [[nodiscard]] bool is_double_clicked() const;
    /// Who has the drag that is under way, if the camera does not.
    [[nodiscard]] const std::string& holder() const { return holder_; }
    void claim(const std::string& holder, const Point& anchor);
    /// The pointer's movement in this frame, in heights of the picture, if the camera is dragged with that button.
    [[nodiscard]] std::optional<Eigen::Vector2f> camera_drag(int button) const;

    /// Draws a knob. While that is dragged, returns the point under it, in a plane through where the drag began.
    /// The plane faces the camera, unless it is given a normal.
    std::optional<Point> handle(const std::string& name, const Point& point, ImU32 colour,
                                const std::optional<Point>& normal = {});
    [[nodiscard]] Point under_pointer(const Point& in_plane, const std::optional<Point>& normal = {}) const;
    Probe probe();

private:
    [[nodiscard]] Point in_camera(const Point& point) const {
        return camera_.rotation.transpose() * (point - camera_.position);
    }
    [[nodiscard]] ImVec2 on_screen(const Point& in_camera) const;

    Painter& painter_;
    ui::Box box_;
    Camera camera_;
    bool hovered_ = false;
    std::array<bool, 3> began_here_{};  // of each button's latest press
    bool pressed_twice_ = false;        // here, as of the left button's latest press
    std::string holder_;
    Point anchor_ = Point::Zero();
};

}  // namespace trine::viewer

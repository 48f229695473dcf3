// A data set's cameras in the viewer: their frusta, and the one that the view is taken from.
#pragma once

#include "apps/viewer/content.h"
#include "splatting/cameras/subject.h"

namespace trine::viewer {

class DatasetCameras {
public:
    DatasetCameras() = default;
    /// `subject` is the box of what they look at.
    DatasetCameras(std::vector<Camera> cameras, const Eigen::AlignedBox3f& subject);

    [[nodiscard]] const std::vector<Camera>& all() const { return cameras_; }
    /// The index of the one that the view is taken from.
    [[nodiscard]] std::optional<int> chosen() const { return chosen_ < 0 ? std::nullopt : std::optional(chosen_); }
    void leave() { chosen_ = -1; }
    /// The mean of their up vectors if they agree, since people mostly hold cameras upright.
    [[nodiscard]] std::optional<Eigen::Vector3f> up() const;

    /// Handles [ and ], and moves the view to a newly chosen camera.
    void update(Navigator& navigator, const Input& keys);
    void panel();
    void overlay(const Viewport& viewport) const;

    bool shows_frusta = false;

private:
    void draw_frustum(const Viewport& viewport, const Camera& camera) const;

    std::vector<Camera> cameras_;
    std::vector<std::string> names_;
    Eigen::AlignedBox3f subject_;
    int chosen_ = -1, visited_ = -1;
};

/// The box of the splats, without the strays.
Eigen::AlignedBox3f box_around(const splatting::Subject& subject);
/// Moves the view to show them all.
void frame_subject(Navigator& navigator, const splatting::Subject& subject);

}  // namespace trine::viewer

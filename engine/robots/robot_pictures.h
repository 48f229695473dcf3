// Pictures of a model or a scene at rest, or of one world of a run.
#pragma once

#include "engine/pictures/picture_settings.h"
#include "engine/robots/overview.h"
#include "engine/robots/replay.h"
#include "engine/scene/robot_cameras.h"

namespace trine::engine {

struct RobotPictureOptions {
    std::string keyframe;
    std::optional<int> world, samples;
    bool orbits = false;  ///< use an orbit even if the scene has cameras
};

class RobotPictures {
public:
    /// Checks and loads all input, and writes nothing.
    RobotPictures(PictureSettings settings, const RobotPictureOptions& options);

    [[nodiscard]] const std::string& name() const { return scene_.model.name(); }
    /// One for each picture.
    [[nodiscard]] const std::vector<Camera>& cameras() const { return lenses_; }
    [[nodiscard]] const std::string& source_of_cameras() const { return source_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return scene_.notes; }
    [[nodiscard]] DeviceChoice device() const;

    /// Tells `progress` how many pictures have been drawn.
    PictureOutcome write(const std::function<void(std::size_t)>& progress);

private:
    using Shot = std::variant<ModelCamera, BodyCamera>;

    Scene open(const RobotPictureOptions& options);
    void start();
    std::vector<Shot> choose_shots(const RobotPictureOptions& options);
    [[nodiscard]] Shot shot_named(const std::string& name) const;
    std::vector<BodyPoses> sample_poses();
    std::vector<Shot> orbit_shots();
    void draw(std::size_t index, const RecordedWorld::Pose& pose, Picture& picture);

    PictureSettings settings_;
    std::optional<RecordedWorld> replay_;
    State start_;  // a task's starting state
    Scene scene_;
    const physics::ModelArrays& model_;
    std::unique_ptr<Queue> queue_;
    std::unique_ptr<physics::Worlds> world_;
    std::unique_ptr<RobotCameras> renderer_;
    std::vector<Shot> shots_;          // one for each picture; or for a run, just one
    std::vector<std::size_t> frames_;  // of a run, one for each picture
    std::vector<Camera> lenses_;
    Naming naming_ = Naming::cameras;
    std::string source_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace trine::engine

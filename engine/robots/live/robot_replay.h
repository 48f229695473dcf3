// Replays a run of robots, which another process may still be writing.
#pragma once

#include "engine/robots/live/robot_snapshot.h"
#include "engine/robots/replay.h"

namespace trine::engine {

class RobotReplay final : public Replay {
public:
    /// `file` is a model or a scene to draw it in, or is empty for the run's own.
    RobotReplay(const std::filesystem::path& folder, const std::filesystem::path& file, Device& device);

    [[nodiscard]] TimelineInfo info() const override;
    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override;
    bool poll() override;
    [[nodiscard]] std::vector<Queue*> queues() override { return {queue_.get()}; }

    [[nodiscard]] const std::shared_ptr<const RobotScene>& scene() const { return scene_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }
    [[nodiscard]] int recorded_worlds() const { return int(replay_.run().manifest().worlds); }
    [[nodiscard]] bool has(std::string_view series) const { return replay_.find(series).has_value(); }
    /// Shows `count` worlds, from `first` on.
    void show(int first, int count);

private:
    /// A series' values in one frame, for that many worlds from the first shown one. Empty if it was not recorded.
    [[nodiscard]] std::span<const float> rows(const Frames& frames, std::size_t frame, const char* series,
                                              int worlds = 1) const;
    [[nodiscard]] ChannelSample sample_of(const Frames& frames, std::size_t frame) const;
    void pose(RobotSnapshot& snapshot, std::size_t frame);

    RecordedWorld replay_;
    std::shared_ptr<const RobotScene> scene_;
    std::vector<std::string> notes_;
    std::unique_ptr<Queue> queue_;
    std::unique_ptr<physics::Worlds> kinematics_;
    std::shared_ptr<const std::vector<float>> geom_sizes_;
    WorldGrid grid_;
    int first_world_ = 0;

    std::size_t first_frame_ = 0;
    Frames frames_;  // the contents of the file that was last shown

    std::vector<std::shared_ptr<const ChannelSample>> history_;  // of every `stride_`th frame, up to `surveyed_`
    std::size_t frames_scanned_ = 0, stride_ = 1;
};

}  // namespace trine::engine

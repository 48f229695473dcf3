#include "engine/robots/live/robot_replay.h"

#include "engine/output/json.h"
#include "engine/playback/decimation.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds scan_time(60);  // the most that one poll spends reading the history

std::shared_ptr<const RobotScene> open_scene_of(RecordedWorld& replay, const fs::path& file, const DeviceInfo& device) {
    const RobotSettings settings = file.empty() ? replay.own_source() : RobotSettings{.file = file};
    auto scene = std::make_shared<RobotScene>(settings, device);
    if (file.empty()) replay.note_changes(*scene, scene->scene.notes);
    replay.fit(scene->model);
    return scene;
}

}  // namespace

RobotReplay::RobotReplay(const fs::path& folder, const fs::path& file, Device& device)
    : replay_(folder, 0), scene_(open_scene_of(replay_, file, device.info())), queue_(device.make_queue()) {
    show(0, 1);
}

void RobotReplay::show(int first, int count) {
    count = std::clamp(count, 1, recorded_worlds());
    first = std::clamp(first, 0, recorded_worlds() - count);
    replay_.choose_world(first);
    const Inputs inputs = replay_.inputs(scene_->model, notes_, count);
    kinematics_ = std::make_unique<physics::Worlds>(scene_->model, *queue_,
                                                    physics::WorldOptions{.count = count, .max_contacts = 1});
    kinematics_->restore(scene_->task ? scene_->task->start : physics::state_of(scene_->keyframe()));
    for (const auto& [field, values] : inputs.fields) kinematics_->write(field, values);
    const auto sizes = inputs.parameters.find("geom_size");
    geom_sizes_ = sizes != inputs.parameters.end() ? std::make_shared<std::vector<float>>(sizes->second) : nullptr;
    if (std::exchange(first_world_, first) == first) return;
    history_.clear();
    frames_scanned_ = 0;
    stride_ = 1;
}

TimelineInfo RobotReplay::info() const {
    const RunReader& run = replay_.run();
    const double apart = run.manifest().settings.value("every", 1) * run.manifest().settings.value("timestep", 0.0);
    const auto last = std::int64_t(run.frame_count()) - 1;
    return {.steps_per_second = apart > 0 ? 1 / apart : default_step_rate(last),
            .last_step = last,
            .can_seek = true,
            .is_growing = !run.summary()};
}

std::span<const float> RobotReplay::rows(const Frames& frames, std::size_t frame, const char* series,
                                         int worlds) const {
    const std::optional<std::size_t> found = replay_.find(series);
    if (!found) return {};
    const std::size_t size = replay_.run().manifest().series[*found].per_world();
    return std::span(frames.values[*found]).subspan((frame * recorded_worlds() + first_world_) * size, worlds * size);
}

ChannelSample RobotReplay::sample_of(const Frames& frames, std::size_t frame) const {
    ChannelSample reading{frames.time[frame]};
    const auto add = [&](const char* series, std::size_t size) {
        const std::span<const float> values = rows(frames, frame, series);
        for (std::size_t i = 0; i < size; ++i) reading.values.push_back(values.size() == size ? values[i] : NAN);
    };
    add("sensordata", scene_->model.sensordata.size());
    add("qpos", scene_->model.qpos.size());
    add("ctrl", scene_->model.ctrl.size());
    if (scene_->task) {
        add("cost", scene_->task->cost.size() + 1);
        reading.values.push_back(NAN);  // the planning time is not recorded
    }
    return reading;
}

bool RobotReplay::poll() {
    RunReader& run = replay_.run();
    const bool changed = run.refresh() || frames_scanned_ < run.frame_count();
    for (const auto until = Clock::now() + scan_time; frames_scanned_ < run.frame_count() && Clock::now() < until;) {
        const auto [first, frames] = run.read_around(frames_scanned_);
        for (; frames_scanned_ < first + frames.size(); ++frames_scanned_) {
            if (frames_scanned_ % stride_ != 0) continue;
            history_.push_back(std::make_shared<ChannelSample>(sample_of(frames, frames_scanned_ - first)));
            if (history_.size() < max_plotted_rows) continue;
            drop_every_other(history_);
            stride_ *= 2;
        }
    }
    return changed;
}

void RobotReplay::pose(RobotSnapshot& snapshot, std::size_t frame) {
    if (replay_.has_poses()) {
        std::ranges::copy(rows(frames_, frame, "xpos", snapshot.worlds), back_inserter(snapshot.xpos));
        std::ranges::copy(rows(frames_, frame, "xquat", snapshot.worlds), back_inserter(snapshot.xquat));
    } else {
        kinematics_->write(Field::qpos, rows(frames_, frame, "qpos", snapshot.worlds));
        kinematics_->forward_kinematics();
        snapshot.xpos = kinematics_->read(Field::xpos);
        snapshot.xquat = kinematics_->read(Field::xquat);
    }
    grid_.lay_out(*scene_, snapshot);
}

std::shared_ptr<const Snapshot> RobotReplay::take_snapshot() {
    const auto wanted = std::size_t(step());
    if (wanted < first_frame_ || wanted >= first_frame_ + frames_.size())
        std::tie(first_frame_, frames_) = replay_.run().read_around(wanted);
    const std::size_t frame = wanted - first_frame_;

    auto snapshot = std::make_shared<RobotSnapshot>();
    snapshot->step = step();
    snapshot->time = frames_.time.at(frame);
    snapshot->worlds = kinematics_->count();
    snapshot->geom_sizes = geom_sizes_;
    pose(*snapshot, frame);
    for (int world = first_world_; world < first_world_ + snapshot->worlds; ++world) {
        const std::uint8_t status = frames_.status[frame * recorded_worlds() + world];
        snapshot->diverged += int((status & status_diverged) != 0);
        snapshot->overflowed += int((status & status_overflowed) != 0);
        snapshot->unconverged += int((status & status_unconverged) != 0);
    }
    snapshot->contacts = contacts_in(rows(frames_, frame, "contacts"), *scene_);
    snapshot->reading = sample_of(frames_, frame);
    const auto qpos = snapshot->reading.values.begin() + scene_->model.sensordata.size();
    const auto ctrl = qpos + scene_->model.qpos.size();
    snapshot->qpos.assign(qpos, ctrl);
    snapshot->ctrl.assign(ctrl, ctrl + scene_->model.ctrl.size());
    snapshot->history = history_;
    return snapshot;
}

}  // namespace trine::engine

#include "engine/robots/live/robot_replay.h"

#include "engine/playback/decimation.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds survey_time(60);  // in one poll

std::shared_ptr<const RobotScene> open_scene_of(Replay& replay, const fs::path& file, const DeviceInfo& device) {
    RobotSettings settings{.file = file.empty() ? replay.source() : file};
    if (file.empty()) {
        settings.keyframe = replay.keyframe();
        settings.task_overrides = replay.task_overrides();
    }
    auto scene = std::make_shared<RobotScene>(settings, device);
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
    poser_ = std::make_unique<physics::Worlds>(scene_->model, *queue_,
                                               physics::WorldOptions{.count = count, .max_contacts = 1});
    poser_->restore(scene_->task ? scene_->task->start : physics::state_of(scene_->keyframe()));
    for (const auto& [field, values] : inputs.fields) poser_->write(field, values);
    const auto sizes = inputs.parameters.find("geom_size");
    geom_sizes_ = sizes != inputs.parameters.end() ? std::make_shared<std::vector<float>>(sizes->second) : nullptr;
    if (std::exchange(first_world_, first) == first) return;
    history_.clear();
    surveyed_ = 0;
    stride_ = 1;
}

Tempo RobotReplay::tempo() const {
    const RunReader& run = replay_.run();
    const double apart = run.manifest().settings.value("every", 1) * run.manifest().settings.value("timestep", 0.0);
    const auto last = std::int64_t(run.frame_count()) - 1;
    return {.steps_per_second = apart > 0 ? 1 / apart : pace_to_fill(last),
            .last_step = last,
            .seeks = true,
            .grows = !run.summary()};
}

std::span<const float> RobotReplay::rows(const Frames& frames, std::size_t frame, const char* series,
                                         int worlds) const {
    const std::optional<std::size_t> found = replay_.find(series);
    if (!found) return {};
    const std::size_t size = replay_.run().manifest().series[*found].per_world();
    return std::span(frames.values[*found]).subspan((frame * recorded_worlds() + first_world_) * size, worlds * size);
}

Reading RobotReplay::reading_of(const Frames& frames, std::size_t frame) const {
    Reading reading{frames.time[frame]};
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
    const bool changed = run.refresh() || surveyed_ < run.frame_count();
    for (const auto until = Clock::now() + survey_time; surveyed_ < run.frame_count() && Clock::now() < until;) {
        const auto [first, frames] = run.read_around(surveyed_);
        for (; surveyed_ < first + frames.size(); ++surveyed_) {
            if (surveyed_ % stride_ != 0) continue;
            history_.push_back(std::make_shared<Reading>(reading_of(frames, surveyed_ - first)));
            if (history_.size() < most_plotted_rows) continue;
            drop_every_other(history_);
            stride_ *= 2;
        }
    }
    return changed;
}

void RobotReplay::pose(RobotMoment& moment, std::size_t frame) {
    if (replay_.has_poses()) {
        std::ranges::copy(rows(frames_, frame, "xpos", moment.worlds), back_inserter(moment.xpos));
        std::ranges::copy(rows(frames_, frame, "xquat", moment.worlds), back_inserter(moment.xquat));
    } else {
        poser_->write(Field::qpos, rows(frames_, frame, "qpos", moment.worlds));
        poser_->forward_kinematics();
        moment.xpos = poser_->read(Field::xpos);
        moment.xquat = poser_->read(Field::xquat);
    }
    grid_.lay_out(*scene_, moment);
}

std::shared_ptr<const Moment> RobotReplay::look() {
    const auto wanted = std::size_t(step());
    if (wanted < first_frame_ || wanted >= first_frame_ + frames_.size())
        std::tie(first_frame_, frames_) = replay_.run().read_around(wanted);
    const std::size_t frame = wanted - first_frame_;

    auto moment = std::make_shared<RobotMoment>();
    moment->step = step();
    moment->time = frames_.time.at(frame);
    moment->worlds = poser_->count();
    moment->geom_sizes = geom_sizes_;
    pose(*moment, frame);
    for (int world = first_world_; world < first_world_ + moment->worlds; ++world) {
        const std::uint8_t status = frames_.status[frame * recorded_worlds() + world];
        moment->diverged += int((status & status_diverged) != 0);
        moment->overflowed += int((status & status_overflowed) != 0);
    }
    moment->contacts = contacts_in(rows(frames_, frame, "contacts"), *scene_);
    moment->reading = reading_of(frames_, frame);
    const auto qpos = moment->reading.values.begin() + scene_->model.sensordata.size();
    const auto ctrl = qpos + scene_->model.qpos.size();
    moment->qpos.assign(qpos, ctrl);
    moment->ctrl.assign(ctrl, ctrl + scene_->model.ctrl.size());
    moment->history = history_;
    return moment;
}

}  // namespace trine::engine

// The player's thread, with a simulation whose steps the test lets through.
#include "engine/playback/player.h"

#include <semaphore>

#include "tests/support/backends.h"

namespace trine::test {
namespace {

using namespace engine;
using ::testing::ElementsAre;

struct Gate {
    std::counting_semaphore<> entered{0}, passes{0};
};

class Counter final : public Timeline {
public:
    explicit Counter(TimelineInfo info, Gate* gate = nullptr) : info_(std::move(info)), gate_(gate) {}

    [[nodiscard]] TimelineInfo info() const override { return info_; }
    [[nodiscard]] std::int64_t step() const override { return step_; }

    void go_to(std::int64_t step) override {
        if (gate_ != nullptr) {
            gate_->entered.release();
            gate_->passes.acquire();
        }
        if (step >= breaks_at) throw Error("it broke");
        step_ = step;
    }

    [[nodiscard]] std::shared_ptr<const Snapshot> take_snapshot() override {
        auto snapshot = std::make_shared<Snapshot>();
        snapshot->step = step_;
        return snapshot;
    }

    void grow(std::int64_t last) { info_.last_step = last; }

    std::int64_t breaks_at = INT64_MAX;

private:
    TimelineInfo info_;
    Gate* gate_;
    std::int64_t step_ = 0;
};

Playback until(const Player& player, const std::function<bool(const Playback&)>& holds) {
    constexpr int patience = 60'000;
    for (int i = 0; i < patience && !holds(player.playback()); ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_TRUE(holds(player.playback()));
    return player.playback();
}

auto rests_at(std::int64_t step) {
    return [step](const Playback& now) { return now.snapshot->step == step && !now.playing; };
}

TEST(Player, AnswersInTheMiddleOfAStepAndThenDoesOnlyTheLatestOfATopic) {
    Gate gate;
    std::vector<int> done;
    {
        Player player(std::make_unique<Counter>(TimelineInfo{1000}, &gate), [] {});
        player.step_by(1);
        gate.entered.acquire();
        EXPECT_EQ(player.playback().snapshot->step, 0);
        for (const int i : {1, 2, 3}) player.change<Timeline>([&done, i](Timeline&) { done.push_back(i); }, "slider");
        for (const int i : {4, 5}) player.change<Timeline>([&done, i](Timeline&) { done.push_back(i); });
        gate.passes.release();
        until(player, rests_at(1));
    }
    EXPECT_THAT(done, ElementsAre(3, 4, 5));
}

TEST(Player, StopsAtTheEndAndASimulationNeverStepsBack) {
    Player player(std::make_unique<Counter>(TimelineInfo{.steps_per_second = 1, .last_step = 100'000}), [] {});
    player.set_speed(HUGE_VAL);
    player.play(true);
    until(player, rests_at(100'000));
    player.reset();
    player.step_by(3);
    player.step_by(-1);
    player.step_by(1);
    until(player, rests_at(4));
}

TEST(Player, WaitsAtTheEndOfARecordingThatGrows) {
    Player player(std::make_unique<Counter>(
                      TimelineInfo{.steps_per_second = 1000, .last_step = 5, .can_seek = true, .is_growing = true}),
                  [] {});
    player.play(true);
    EXPECT_TRUE(until(player, [](const Playback& now) { return now.snapshot->step == 5; }).playing);
    player.change<Counter>([](Counter& counter) { counter.grow(9); });
    until(player, [](const Playback& now) { return now.snapshot->step == 9; });
    player.step_by(-2);
    until(player, rests_at(7));
    player.seek(50);
    until(player, rests_at(9));
}

TEST(Player, AFailurePausesItAndIsToldOnce) {
    auto counter = std::make_unique<Counter>(TimelineInfo{1000});
    counter->breaks_at = 1;
    Player player(std::move(counter), [] {});
    player.play(true);
    until(player, rests_at(0));
    EXPECT_THAT(player.take_errors(), ElementsAre("it broke"));
    EXPECT_THAT(player.take_errors(), ElementsAre());
}

}  // namespace
}  // namespace trine::test

// The bar that plays, pauses, steps and scrubs, and its keys.
#pragma once

#include "apps/viewer/display/input.h"
#include "apps/viewer/ui/widgets.h"
#include "engine/playback/player.h"

namespace trine::viewer {

class Transport {
public:
    /// `keeps_speed` carries the speed over from the previous player, as on a reload.
    void start(engine::Player& player, bool keeps_speed);
    void take_keys(engine::Player& player, const engine::Playback& playback, const Input& keys);
    void draw(engine::Player& player, const engine::Playback& playback, const ui::Box& box);

private:
    void set_speed(engine::Player& player, int index);
    void timeline(engine::Player& player, const engine::Playback& playback, float width);

    int speed_ = 0;
    bool resumes_ = false;  // whether to play again once scrubbing ends
};

}  // namespace trine::viewer

// Sensors, joints, controls and costs against time.
#pragma once

#include "engine/plots/plot.h"
#include "engine/robots/live/robot_snapshot.h"

namespace trine::engine {

/// Each channel is paired with its index in a ChannelSample. Channels of one kind and unit share a plot, and there are
/// at most three plots.
std::vector<plots::Plot> channel_plots(const RobotSnapshot& snapshot,
                                       std::span<const std::pair<int, Channel>> channels);

}  // namespace trine::engine

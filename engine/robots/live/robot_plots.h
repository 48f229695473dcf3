// Sensors, joints, controls and costs against time.
#pragma once

#include "engine/plots/plot.h"
#include "engine/robots/live/robot_snapshot.h"

namespace trine::engine {

/// Each channel comes with its place in a reading. Those of one kind and unit share a plot, and there are three at
/// most.
std::vector<plots::Plot> channel_plots(const RobotMoment& moment, std::span<const std::pair<int, Channel>> channels);

}  // namespace trine::engine

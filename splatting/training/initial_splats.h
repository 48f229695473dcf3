// The splats that training starts from.
#pragma once

#include "splatting/training/plan.h"
#include "splatting/training/scene_frame.h"

namespace trine::splatting {

/// In the local frame: a round splat at each sparse point and at a few random points far behind; or at random points in
/// the training photos' views, if there are too few. They are at most half of the plan's splats.
Splats initial_splats(const Dataset& dataset, const SceneFrame& frame, const TrainingPlan& plan);

}  // namespace trine::splatting

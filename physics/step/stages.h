// Every stage of a step, in the order of their dependencies.
// Stages reach a world only through ARENA and loop only through FOR_EACH, so they run either way.
// clang-format off
#ifndef TRINE_PHYSICS_STEP_STAGES_H
#define TRINE_PHYSICS_STEP_STAGES_H

#include "physics/step/geometry.h"
#ifdef SPREAD
#include "physics/step/spread.h"
#else
#include "physics/step/fused.h"
#endif
#include "physics/step/arena.h"
#include "compute/kernels/hash.h"
#include "physics/step/controls.h"
#include "physics/dynamics/kinematics.h"

#include "physics/levers/coordinates.h"
#include "physics/levers/wrapping.h"
#include "physics/levers/levers.h"

#include "physics/contact/softness.h"

#include "physics/collision/broad_phase.h"
#include "physics/collision/grid.h"
#include "physics/collision/lists.h"
#include "physics/collision/support.h"
#include "physics/collision/primitives.h"
#include "physics/collision/gjk.h"
#include "physics/collision/epa.h"
#include "physics/collision/manifold.h"
#include "physics/collision/terrain.h"
#include "physics/collision/narrow_phase.h"

#include "physics/dynamics/muscles.h"
#include "physics/dynamics/actuators.h"
#include "physics/dynamics/surroundings.h"
#include "physics/dynamics/subtrees.h"
#include "physics/dynamics/forces.h"
#include "physics/dynamics/inertia.h"
#include "physics/dynamics/implicit.h"
#include "physics/dynamics/integrate.h"

#include "physics/contact/force_cache.h"
#include "physics/contact/contacts.h"
#include "physics/contact/whiten.h"
#include "physics/contact/coordinate_rows.h"
#include "physics/contact/contact_rows.h"
#include "physics/contact/comfree.h"
#include "physics/contact/solve.h"

#include "physics/sensors/rays.h"
#include "physics/sensors/bodies.h"
#include "physics/sensors/sensors.h"

#include "physics/control/costs.h"
#include "physics/step/state.h"
#include "physics/step/outputs.h"
// clang-format on

#endif

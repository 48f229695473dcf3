// All that a controller needs. docs/library.md is the manual.
//
// A Model is immutable, and threads may share it. Every other object but a Controller is for one thread at a time,
// and separate objects are safe on separate threads.
#pragma once

#include "trine/controller.h"
#include "trine/planner.h"
#include "trine/rollout.h"
#include "trine/task.h"
#include "trine/worlds.h"

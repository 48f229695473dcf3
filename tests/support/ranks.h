// Threads that stand in for the ranks of a job.
#pragma once

#include <functional>

#include "compute/ranks.h"

namespace trine::test {

/// Runs the work once for each rank, all at the same time. An error on one ends the others, and is thrown again here.
void on_ranks(int size, const std::function<void(Ranks&)>& work);

}  // namespace trine::test

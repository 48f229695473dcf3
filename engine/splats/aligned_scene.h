// `trine align`: stands a capture on its floor, and writes a scene of it.
#pragma once

#include "engine/kind/align_request.h"
#include "engine/kind/console.h"

namespace trine::engine {

void write_aligned_scene(const AlignRequest& request, Console& console);

}  // namespace trine::engine

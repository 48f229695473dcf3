// What a training run keeps of its data set.
#pragma once

#include "engine/output/json_fwd.h"
#include "trine/dataset.h"

namespace trine::engine {

/// The manifest's `inputs`, by which --resume knows the data set.
Json inputs_of(const Dataset& dataset);

/// The cameras at their size for training, as nerfstudio's transforms.json.
std::string transforms_of(const Dataset& dataset);

}  // namespace trine::engine

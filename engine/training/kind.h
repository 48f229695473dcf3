// Training splats from a data set of photographs.
#pragma once

#include "engine/kind/kind.h"
#include "trine/trainer.h"

namespace trine::engine {

const Kind& training_kind();

/// The options that `trine train` and `trine view` share.
struct TrainingSettings {
    std::filesystem::path dataset;
    DatasetOptions photos;
    TrainingOptions options;
    std::optional<int> every;  ///< steps between records

    /// Replaces those that are given, but for the scale and the steps, which the two commands declare differently.
    void take(const Arguments& arguments);
};

}  // namespace trine::engine

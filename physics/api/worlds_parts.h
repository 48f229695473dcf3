// The implementation behind the public Worlds. Cameras share its ownership.
#pragma once

#include "physics/api/compiled_model.h"
#include "physics/control/linearisation.h"
#include "trine/worlds.h"

namespace trine::detail {

struct WorldsParts {
    WorldsParts(const Model& given, const WorldsOptions& options);

    static const std::shared_ptr<WorldsParts>& of(Worlds& given) { return given.parts_; }

    Model model;
    std::unique_ptr<Queue> queue;
    DeviceChoice device;
    physics::Worlds worlds;
    physics::Outputs step_outputs;
    std::optional<physics::Linearisation> linearisation;  ///< from the first call of transition_fd
};

}  // namespace trine::detail

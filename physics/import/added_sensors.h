// Sensors that are added to a compiled model.
#pragma once

#include <optional>
#include <span>

#include "physics/import/model_arrays.h"
#include "physics/tables/articulation.h"

namespace trine::physics {

struct AddedSensor {
    enum class Kind { com, com_velocity, angular_momentum, contact_force, geom_distance };

    Kind kind;
    kernel::FrameSource object;                ///< a body; or for the last two kinds also a geom
    std::optional<kernel::FrameSource> other;  ///< for those kinds. Without it, a contact force is from all others

    [[nodiscard]] int size() const { return kind == Kind::geom_distance ? 1 : 3; }
};

/// The model with these sensors after its own. They read even if the model disables its own.
ModelArrays with_sensors(ModelArrays model, std::span<const AddedSensor> sensors);

}  // namespace trine::physics

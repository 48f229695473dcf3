// The quantities that costs read, and what a rollout must measure for them.
#pragma once

#include <array>

#include "physics/api/compiled_model.h"
#include "physics/control/program.h"
#include "physics/import/added_sensors.h"
#include "trine/cost.h"

namespace trine::physics {

/// In the order of Quantity.
inline constexpr std::array<std::string_view, 20> quantity_names{
    "position", "orientation", "z_axis",       "velocity",         "spin",          "distance",     "qpos",
    "qvel",     "ctrl",        "force",        "sensor",           "ctrl_rate",     "power",        "x_axis",
    "y_axis",   "com",         "com_velocity", "angular_momentum", "contact_force", "geom_distance"};

/// Whether the term is of a body, site or geom, in the frame of another.
bool is_of_frame(const Term& term);
/// For such a term: the name of that frame, and of the frame that it is relative to.
std::pair<std::string, std::string> frames_of(const Term& term);

/// Whether the term is of elements of a vector, which it names by their labels.
bool is_of_labels(const Term& term);
/// The indices that such a term reads, in the order that it names them.
std::vector<int> elements_of(const Term& term, const Model& model);

/// The frames and the added sensors that a cost needs, each once.
class Measurements {
public:
    /// The programs that read a term's quantity. An orientation is measured from the goal of the term with that index,
    /// if one is given. Throws InputError if the model has nothing of the names.
    Programs read(const Term& term, const detail::CompiledModel& model, int goal_term = kernel::NONE);

    std::vector<kernel::CostFrame> frames;
    std::vector<AddedSensor> sensors;

private:
    Programs read_frame(const Term& term, const ModelArrays& model, int goal_term);
    Programs read_added_sensor(const Term& term, const detail::CompiledModel& model);
};

}  // namespace trine::physics

// Values of a model that may differ from world to world, under MuJoCo's names and in its shapes.
#pragma once

#include <map>

#include "physics/model.h"
#include "trine/simulation.h"

namespace trine::physics {

/// Every name, with the shape of one world's values.
std::map<std::string, std::vector<std::size_t>> parameter_shapes(const Model& model);

/// The tables that parameters change, each with one copy for all worlds or one for each.
struct VariedTables {
    std::vector<kernel::vec3> gravity;
    std::vector<kernel::Inertial> inertials;
    std::vector<float> dampings;
    std::vector<kernel::Actuator> actuators;
    std::vector<kernel::Shape> shapes;
    std::vector<kernel::Surface> surfaces;
    std::vector<kernel::Bound> bounds;
    std::vector<kernel::Target> targets;
};

/// Both throw InputError for an unknown name, a wrong count, or a value that makes no sense.
void check_parameters(const Model& model, const Parameters& parameters, int worlds);
VariedTables vary_tables(const Model& model, const Parameters& parameters, int worlds);

}  // namespace trine::physics

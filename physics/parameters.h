// Values of a model that may differ from world to world, under MuJoCo's names and in its shapes.
#pragma once

#include <map>

#include "physics/model.h"

namespace trine::physics {

/// For each name, every world's values in turn.
using Parameters = std::map<std::string, std::vector<float>, std::less<>>;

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

/// Throws InputError for an unknown name, a wrong count, or a value that makes no sense.
VariedTables vary_tables(const Model& model, const Parameters& parameters, int worlds);

}  // namespace trine::physics

// Restates a model of any MuJoCo in the terms of ours.
#include "physics/import/import.h"

namespace trine::physics {

ModelArrays translate(detail::ModelArrays given) {
    ModelArrays m{.names = {given.names.begin(), given.names.end()}, .model_name = std::move(given.name)};
    for (auto& [name, array] : given.arrays) m.arrays[name] = {std::move(array.values), array.columns};
    return m;
}

}  // namespace trine::physics

// What a run of robots can record.
#pragma once

#include "engine/output/frames.h"
#include "physics/worlds.h"

namespace trine::engine {

/// The fields that the names stand for, each once; or with no names, the state, the controls and the sensors.
/// Throws InputError, listing the names, for one that it does not know.
std::vector<Field> fields_to_record(const std::vector<std::string>& names, const physics::Model& model);

Series series_of(Field field, const physics::Model& model, int max_contacts);

}  // namespace trine::engine

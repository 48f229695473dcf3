// The JSON type by name only, for headers that just pass it on. The full definition is slow to compile.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace trine::engine {

using Json = nlohmann::ordered_json;

}  // namespace trine::engine

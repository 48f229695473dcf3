// Models that use every smooth feature, and have no constraints.
#pragma once

#include <map>
#include <string>

namespace trine::test {

/// Three trees with every kind of joint, then `more` MJCF.
std::string three_trees(const std::string& more);

/// MJCF by name. Each model has one family of features.
const std::map<std::string, std::string>& unconstrained_models();

}  // namespace trine::test

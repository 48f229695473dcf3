// Models that use every smooth feature, and have no constraints.
#pragma once

#include <map>
#include <string>

namespace trine::test {

/// Three trees with every kind of joint, then `more` MJCF.
std::string contraption(const std::string& more);

/// Each has one family of features.
const std::map<std::string, std::string>& unconstrained_models();

}  // namespace trine::test

// The libraries that Trine ships, and loads with dlopen.
#pragma once

#include <filesystem>

namespace trine {

/// In trine/, beside the shared library that holds this code, or under the lib/ beside the program's bin/.
std::filesystem::path private_library(std::string_view name);

}  // namespace trine

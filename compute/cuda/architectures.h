// Which NVIDIA GPUs a build can run on.
#pragma once

#include <sstream>
#include <string>

namespace trine {

/// `architectures` are CMake's, separated by spaces, as in "80-real 90". `gpu` is a compute capability, as in 86.
/// Machine code serves later GPUs of its own generation, except Jetsons, and PTX serves all later ones.
inline bool has_code_for(const std::string& architectures, int gpu, bool is_jetson) {
    std::istringstream list(architectures);
    for (std::string name; list >> name;) {
        const auto built = int(std::strtol(name.c_str(), nullptr, 10));
        if (built == 0) return true;  // such as "native"
        const bool runs = built == gpu || (built < gpu && built / 10 == gpu / 10 && !is_jetson);
        if (name.ends_with("-real") ? runs : built <= gpu) return true;
    }
    return false;
}

}  // namespace trine

#include "engine/kind/console.h"

namespace trine::engine {

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string rounded(double value, std::string_view unit) {
    constexpr std::string_view prefixes = "kMGT";
    std::string_view prefix;
    for (std::size_t i = 0; i < prefixes.size() && value >= 999.5; ++i) {
        value /= 1000;
        prefix = prefixes.substr(i, 1);
    }
    return fmt::format("{:.3g} {}{}{}", value, prefix, prefix.empty() || unit == "B" ? "" : " ", unit);
}

std::string described(const DeviceInfo& device) {
    const std::string threads = device.backend == Backend::cpu ? ", " + counted(device.threads, "thread") : "";
    return fmt::format("{} ({}{})", name_of(device.backend), device.name, threads);
}

}  // namespace trine::engine

#include "compute/jobs.h"

#include "compute/backends.h"
#include "foundation/notice.h"

namespace trine {

std::string_view name_of(Job job) {
    constexpr std::array<std::string_view, all_jobs.size()> names{"physics", "rendering",      "training splats",
                                                                  "plasma",  "float64 plasma", "tokamaks"};
    return names[std::size_t(job)];
}

std::string_view lack_for(Job job, const DeviceInfo& device) {
    if (job == Job::physics && !device.aliases_scratch) return "VK_KHR_workgroup_memory_explicit_layout";
    if (job == Job::float64_plasma && !device.has_doubles) return "doubles";
    if (job != Job::physics && job != Job::rendering && !device.has_wide_atomics) return "64-bit atomics";
    return {};
}

DeviceChoice choice_for(Job job, DeviceChoice choice) {
    const DeviceInfo first = choose_device(choice);
    const std::string_view lack = lack_for(job, first);
    if (lack.empty()) return choice;

    const std::string reason = fmt::format("{} cannot do {}, since it lacks {}", first.name, name_of(job), lack);
    const std::vector<DeviceInfo> candidates = ranked_devices(choice.backend);
    const auto able = std::ranges::find_if(candidates, [&](const DeviceInfo& other) {
        return lack_for(job, other).empty() && (!other.software || first.software);
    });
    if (choice.index || able == candidates.end()) throw input_error("{}; use the cpu backend", reason);
    notify_once(fmt::format("{}; using {} ({})", reason, able->name, name_of(able->backend)));
    choice.backend = able->backend;
    choice.index = able->index;
    return choice;
}

}  // namespace trine

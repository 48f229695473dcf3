// trine devices
#include <fmt/ranges.h>

#include "apps/cli/commands.h"
#include "apps/cli/standard_output.h"
#include "compute/jobs.h"
#include "engine/kind/console.h"

namespace trine::cli {
namespace {

std::string describe_jobs(const DeviceInfo& device) {
    std::vector<std::string_view> able;
    std::string unable;
    for (const Job job : all_jobs) {
        if (const std::string_view lack = lack_for(job, device); lack.empty()) {
            able.push_back(name_of(job));
        } else {
            unable += fmt::format("; not {}, for lack of {}", name_of(job), lack);
        }
    }
    return fmt::format("does {}{}", fmt::join(able, ", "), unable);
}

void list_devices() {
    for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
        const Survey found = survey(backend);
        for (const DeviceInfo& device : found.devices) {
            print_result(fmt::format("{:<6} {}  {}, {}{}: {}\n", name_of(backend), device.index, device.name,
                                     engine::rounded(double(device.memory_bytes), "B"),
                                     device.software ? " (software: used only if asked for)" : "",
                                     describe_jobs(device)));
        }
        if (!found.problem.empty()) print_result(fmt::format("{:<6} -  {}\n", name_of(backend), found.problem));
    }
}

}  // namespace

void add_devices(CLI::App& app) {
    app.add_subcommand("devices", "List the devices of each backend and their jobs, or say why it has none")
        ->callback(list_devices);
}

}  // namespace trine::cli

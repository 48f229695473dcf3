// trine devices
#include "apps/cli/commands.h"
#include "apps/cli/standard_output.h"
#include "compute/device.h"
#include "engine/kind/console.h"

namespace trine::cli {
namespace {

void list_devices() {
    for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
        const Survey found = survey(backend);
        for (const DeviceInfo& device : found.devices) {
            print_result(fmt::format("{:<6} {}  {}, {}{}\n", name_of(backend), device.index, device.name,
                                     engine::rounded(double(device.memory_bytes), "B"),
                                     device.software ? " (software: used only if asked for)" : ""));
        }
        if (!found.problem.empty()) print_result(fmt::format("{:<6} -  {}\n", name_of(backend), found.problem));
    }
}

}  // namespace

void add_devices(CLI::App& app) {
    app.add_subcommand("devices", "List the devices of each backend, or say why it has none")->callback(list_devices);
}

}  // namespace trine::cli

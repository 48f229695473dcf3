#include "tests/support/backends.h"

namespace trine::test {

void OnBackend::SetUp() {
    const Backend backend = GetParam();
    if (const Survey found = survey(backend); found.devices.empty())
        SKIP_UNLESS_REQUIRED(name_of(backend), found.problem);

    // Kept for the whole process, so that each kernel is compiled once. Never destroyed, because
    // drivers may have shut down before static destructors run.
    static auto& opened = *new std::map<Backend, std::shared_ptr<Device>>;
    if (!opened.contains(backend)) opened[backend] = open_device({.backend = backend});
    device = opened[backend];
    queue = device->make_queue();
}

}  // namespace trine::test

#include "tests/support/backends.h"

#include <cstdlib>

namespace trine::test {

void OnBackend::SetUp() {
    const Backend backend = GetParam();
    if (const Survey found = survey(backend); found.devices.empty()) {
        const char* required = std::getenv("TRINE_REQUIRE");
        if (required != nullptr && std::string_view(required).find(name_of(backend)) != std::string_view::npos) {
            FAIL() << found.problem;
        }
        GTEST_SKIP() << found.problem;
    }

    // Kept for the whole process, so that each kernel is compiled once. Never destroyed, because
    // drivers may have shut down before static destructors run.
    static auto& opened = *new std::map<Backend, std::shared_ptr<Device>>;
    if (!opened.contains(backend)) opened[backend] = open_device({.backend = backend});
    device = opened[backend];
    queue = device->make_queue();
}

}  // namespace trine::test

#include "compute/mpi/launch.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "foundation/error.h"
#include "foundation/private_library.h"

namespace trine {
namespace {

bool has_company() {
    if (std::getenv("TRINE_ALONE") != nullptr) return false;
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (const char* size = std::getenv(name)) return std::strtol(size, nullptr, 10) > 1;
    }
    return false;
}

}  // namespace

std::unique_ptr<Launch> join_launch() {
    if (!has_company()) return nullptr;
    const std::filesystem::path plugin = private_library("libtrine-mpi.so");
    if (!std::filesystem::exists(plugin))
        throw input_error("several ranks were started, and this build has no MPI; install Open MPI and rebuild");
    void* library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_GLOBAL);  // MPI's own plug-ins need its symbols
    void* join = library != nullptr ? dlsym(library, "trine_join_mpi") : nullptr;
    if (join == nullptr) throw make_error("cannot load MPI: {}", dlerror());
    return std::unique_ptr<Launch>(reinterpret_cast<decltype(&trine_join_mpi)>(join)());
}

DeviceChoice device_for_rank(const Launch& launch, DeviceChoice choice) {
    const DeviceInfo best = open_device(choice)->info();
    choice.backend = best.backend;
    if (best.backend == Backend::cpu && choice.threads == 0) {
        const int share = int(std::thread::hardware_concurrency()) / launch.local_size();
        choice.threads = std::clamp(share, 1, best.threads);
    }
    if (choice.index) return choice;
    std::vector<DeviceInfo> alike = survey(best.backend).devices;
    std::erase_if(alike, [&](const DeviceInfo& device) {
        return device.software != best.software || device.integrated != best.integrated;
    });
    choice.index = alike.at(launch.local_rank() % alike.size()).index;
    return choice;
}

}  // namespace trine

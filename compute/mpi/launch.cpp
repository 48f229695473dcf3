#include "compute/mpi/launch.h"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "foundation/error.h"
#include "foundation/private_library.h"

namespace trine {
namespace {

/// A launcher's environment variable, with the number of processes that it says there are.
struct Announcement {
    const char* variable;
    long count;
};

std::optional<Announcement> first_announced(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        if (const char* count = std::getenv(variable)) return {{variable, std::strtol(count, nullptr, 10)}};
    }
    return {};
}

/// Those of Open MPI, MPICH and Intel MPI, MVAPICH, Cray PALS and Slurm. Two count only this machine's processes.
std::optional<Announcement> announced_size() {
    return first_announced({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_LOCALNRANKS",
                            "PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"});
}

}  // namespace

std::unique_ptr<Launch> join_launch() {
    const std::optional<Announcement> announced = announced_size();
    if (!announced || announced->count <= 1 || std::getenv("TRINE_ALONE") != nullptr) return nullptr;
    const std::filesystem::path plugin = private_library("libtrine-mpi.so");
    if (!std::filesystem::exists(plugin))
        throw input_error("several ranks were started, and this build has no MPI; install Open MPI and rebuild");
    void* library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_GLOBAL);  // MPI's own plug-ins need its symbols
    void* join = library != nullptr ? dlsym(library, "trine_join_mpi") : nullptr;
    if (join == nullptr) throw make_error("cannot load MPI: {}", dlerror());
    std::unique_ptr<Launch> launch(reinterpret_cast<decltype(&trine_join_mpi)>(join)());
    if (launch->ranks().size() >= announced->count) return launch;
    throw input_error(
        "{} says that {} processes were started, but MPI finds {}, so each would run the whole job. The launcher is "
        "not that of the MPI with which Trine was built: use that MPI's mpirun, or srun --mpi=pmix. For separate "
        "runs, set TRINE_ALONE=1",
        announced->variable, announced->count, launch->ranks().size());
}

std::string warning_on_binding(int local_size) {
    cpu_set_t allowed;
    if (!announced_size() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return "";
    const long own = CPU_COUNT(&allowed), all = sysconf(_SC_NPROCESSORS_ONLN);
    if (2 * own * local_size > all) return "";
    return fmt::format(
        "the launcher has bound this rank to {} of the machine's {} cores; to use more, pass mpirun --bind-to none, or "
        "srun --cpus-per-task",
        own, all);
}

DeviceChoice device_for_rank(const Launch& launch, Job job, const DeviceChoice& given) {
    DeviceChoice choice = choice_for(job, given);
    const DeviceInfo best = open_device(choice)->info();
    choice.backend = best.backend;
    if (best.backend == Backend::cpu && choice.threads == 0) {
        const int share = int(std::thread::hardware_concurrency()) / launch.local_size();
        choice.threads = std::clamp(share, 1, best.threads);
    }
    if (given.index) return choice;
    std::vector<DeviceInfo> alike = survey(best.backend).devices;
    std::erase_if(alike, [&](const DeviceInfo& device) {
        return device.software != best.software || device.integrated != best.integrated ||
               !lack_for(job, device).empty();
    });
    choice.index = alike.at(launch.local_rank() % alike.size()).index;
    return choice;
}

}  // namespace trine

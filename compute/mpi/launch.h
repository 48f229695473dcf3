// The processes that mpirun or srun has started.
#pragma once

#include "compute/jobs.h"
#include "compute/ranks.h"

namespace trine {

class Launch {
public:
    virtual ~Launch() = default;

    [[nodiscard]] virtual Ranks& ranks() = 0;
    /// Among the ranks on this machine.
    [[nodiscard]] virtual int local_rank() const = 0;
    [[nodiscard]] virtual int local_size() const = 0;
};

/// Null for a process that was started alone. MPI is loaded only otherwise, so the program runs where there is none.
/// Throws InputError if the launcher belongs to another MPI, under which every process would believe itself alone.
std::unique_ptr<Launch> join_launch();

/// Empty unless a launcher has bound this machine's `local_size` ranks to at most half of its cores.
std::string warning_on_binding(int local_size);

/// Fills in what the choice leaves open: the machine's GPUs that can do the job go to its ranks in turn, and its cores
/// are divided.
DeviceChoice device_for_rank(const Launch& launch, Job job, const DeviceChoice& given);

}  // namespace trine

/// What libtrine-mpi.so exports.
extern "C" __attribute__((visibility("default"))) trine::Launch* trine_join_mpi();

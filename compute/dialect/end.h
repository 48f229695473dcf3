// Comes after every kernel: the entry point that calls its run().
// clang-format off
#ifndef __cplusplus

void main() {
#if MAX_TEAMS_PER_BLOCK > 1
    first_float = subgroupShuffle(4 * SCRATCH_QUADS * team_in_block(), 0u);
#endif
#ifdef HAS_SOFT_DOUBLES
    if (NEVER) keep_soft_doubles();
#endif
    run();
    // Once old lavapipe has hit its cap on iterations, every loop makes a single trip.
    if (SOFTWARE) {
        int trips = 0;
        for (int left = watchdog.trips; left > 0; left >>= 1) ++trips;
        if (trips != watchdog.trips) watchdog.cut_short = 1;
    }
}

#else
};  // struct Team
// clang-format on

#define TRINE_JOIN(a, b) a##b
#define TRINE_ENTRY(name, suffix) TRINE_JOIN(name, suffix)

#ifdef __CUDACC__

#ifdef MAX_REGISTERS
#define TRINE_BOUNDS \
    __launch_bounds__(MAX_TEAMS_PER_BLOCK* LANES, 65536 / (MAX_REGISTERS * MAX_TEAMS_PER_BLOCK * LANES))
#else
#define TRINE_BOUNDS __launch_bounds__(MAX_TEAMS_PER_BLOCK* LANES)
#endif

__global__ TRINE_BOUNDS void KERNEL_NAME(const __grid_constant__ Team::Arguments args) {
    wait_for_previous_kernel();
    Team::ThreadLocal storage;
    Team team(args);
    team.thread_local_storage = &storage;
    team.run();
}

}  // namespace

const void* TRINE_ENTRY(KERNEL_NAME, _cuda)() { return reinterpret_cast<const void*>(KERNEL_NAME); }

#else

FOR_EACH_SIMD_WIDTH void run_team(const Team::Arguments& args, int index, float* scratch) {
    Team team(args);
    team.scratch = scratch;
    team.team_index = index;
    team.run();
}

}  // namespace

void TRINE_ENTRY(KERNEL_NAME, _cpu)(const void* arguments, int team, float* scratch) {
    run_team(*static_cast<const Team::Arguments*>(arguments), team, scratch);
}

#endif
}  // namespace trine::kernel
#endif

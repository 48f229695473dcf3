// Comes before every kernel.
//
// In C++ the kernel becomes the body of a struct. Its functions then share `args` and the SHARED
// arrays as members, just as they share globals in GLSL.
#define KERNEL_BODY
#define WIDE_TEAM (TEAM_SIZE > 0 || TEAM_WARPS > 1)
#ifndef MAX_TEAMS_PER_BLOCK
#define MAX_TEAMS_PER_BLOCK 1
#endif

#ifndef __cplusplus
#include "compute/dialect/glsl.h"
#else
#ifdef __CUDACC__
#include "compute/dialect/cuda.h"
#else
#include "compute/dialect/cpu.h"
#endif

#define REF(T) T&
#define ROLLED(stride) (stride)
#define SCRATCH(i) scratch[i]

#define TRINE_ARGUMENTS(T, fits)                                                                  \
    static_assert(fits, "ARGUMENTS takes up to 128 bytes, and LARGE_ARGUMENTS more, up to 4096"); \
    using Arguments = T;                                                                          \
    const Arguments& args;                                                                        \
    FN explicit Team(const Arguments& given) : args(given) {}
#define ARGUMENTS(T) TRINE_ARGUMENTS(T, sizeof(T) <= small_argument_bytes)
#define LARGE_ARGUMENTS(T) TRINE_ARGUMENTS(T, sizeof(T) > small_argument_bytes && sizeof(T) <= large_argument_bytes)

namespace trine::kernel {
namespace {
struct Team : TeamBase {
#endif

#include "compute/dialect/team.h"

// The dialect on Vulkan: a team is a workgroup, or one subgroup of a workgroup that holds several teams. This is GLSL.
// clang-format off
#pragma use_vulkan_memory_model
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

#define CONST const
#define ALIGNED
#define FN
#define STAGE
#define HOST_FN
#define ASSERT(condition)
#define REF(T) inout T
#define DECLARE_THREAD_LOCAL(T) T thread_local_storage;
#define THREAD_LOCAL thread_local_storage
#define BEGIN_KERNEL_TYPES
#define END_KERNEL_TYPES
#define UNROLL [[unroll]]
#define NO_UNROLL [[dont_unroll]]
// NVIDIA's driver unrolls a short loop regardless, which a long kernel cannot afford. But it cannot see that this is 1.
#if MAX_TEAMS_PER_BLOCK > 1
#define ROLLED(stride) ((stride) * int(gl_NumWorkGroups.z))
#else
#define ROLLED(stride) (stride)
#endif
#define FOR_LANES(i, begin, end) NO_UNROLL for (int i = (begin) + lane(), i##_end = (end); i < i##_end; i += ROLLED(LANES))
#define FOR_OWNED(k, count) UNROLL for (int k = 0; k < (count); ++k)
#define SHARED(T, name, count) shared T name[count];

// Writes through a PTR are nonprivate, so team_sync shows them to the team without giving up the cache.
#define PTR(T) T##_ptr
#define CONST_PTR(T) T##_const_ptr
#define DECLARE_PTR(T, alignment) \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) nonprivate buffer T##_ptr { T at[]; }; \
    layout(buffer_reference, scalar, buffer_reference_align = alignment) readonly buffer T##_const_ptr { T at[]; };

DECLARE_PTR(int, 4)
DECLARE_PTR(uint, 4)
DECLARE_PTR(float, 4)
DECLARE_PTR(vec2, 4)
DECLARE_PTR(vec3, 4)
DECLARE_PTR(vec4, 16)
DECLARE_PTR(uvec4, 16)

#define ARGUMENTS(T) layout(push_constant, scalar) uniform Arguments { T args; };
#define LARGE_ARGUMENTS(T) layout(binding = 0, scalar) uniform Arguments { T args; };
layout(binding = 1) buffer Watchdog { int trips; int cut_short; } watchdog;

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int WARP = 32;
layout(constant_id = 2) const int SCRATCH_QUADS = 1;  // of one team
layout(constant_id = 3) const bool SOFTWARE = false;
layout(constant_id = 4) const int TEAMS_PER_BLOCK = 1;
layout(constant_id = 5) const int SHARED_BYTES = 49152;  // the most that a workgroup may have
// A warp has at most 32 lanes, so a subgroup of 64 holds two warps. They run in lockstep, and may diverge.
layout(constant_id = 6) const bool HALF_SUBGROUPS = false;
#if TEAM_SIZE > 0
const int LANES = TEAM_SIZE;
#else
const int LANES = TEAM_WARPS * WARP;
#endif
const bool FLUSHES_TO_ZERO = false;  // a driver may, or may not
const uint GROUPS_PER_ROW = 32768u;

int workgroup() { return int(gl_WorkGroupID.y * GROUPS_PER_ROW + gl_WorkGroupID.x); }

#if MAX_TEAMS_PER_BLOCK > 1
int team_in_block() { return int(gl_SubgroupID); }
int lane() { return int(gl_SubgroupInvocationID); }
int team() { return workgroup() * TEAMS_PER_BLOCK + team_in_block(); }
void block_sync() { if (TEAMS_PER_BLOCK > 1) controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0); }
#else
int team_in_block() { return 0; }
// Vulkan does not promise that local indices follow the subgroups' lanes.
int lane() { return int(gl_SubgroupID) * (HALF_SUBGROUPS ? 2 * WARP : WARP) + int(gl_SubgroupInvocationID); }
int team() { return workgroup(); }
void block_sync() {}
#endif

// Drivers do not join the loads of neighbouring floats, so the scratch is made of quads. With several teams in a block
// it is also aliased as floats, which saves splitting each index, but needs an extension and rules out SHARED.
#if MAX_TEAMS_PER_BLOCK > 1
#extension GL_EXT_shared_memory_block : require
shared Quads { vec4 block_quads[TEAMS_PER_BLOCK * SCRATCH_QUADS]; };
shared Floats { float block_floats[TEAMS_PER_BLOCK * SCRATCH_QUADS * 4]; };
int first_float;  // of this team's. It comes through a shuffle, or the driver works it out again at every access
#define SCRATCH(i) block_floats[first_float + (i)]
#define SCRATCH_QUAD(i) block_quads[uint((first_float & -4) + (i)) >> 2]
#else
shared vec4 scratch_quads[SCRATCH_QUADS];
#define SCRATCH(i) scratch_quads[uint(i) >> 2][uint(i) & 3u]
#define SCRATCH_QUAD(i) scratch_quads[uint(i) >> 2]
#endif
vec4 scratch_load4(int at) { return SCRATCH_QUAD(at); }
void scratch_store4(int at, vec4 v) { SCRATCH_QUAD(at) = v; }

#if WIDE_TEAM
#define TEAM_SCOPE gl_ScopeWorkgroup
#else
#define TEAM_SCOPE gl_ScopeSubgroup
#endif

void team_sync() {
    controlBarrier(TEAM_SCOPE, TEAM_SCOPE, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
}

// Lavapipe makes every barrier the whole team's, so warps that meet it unequally often go wrong. Its lanes are in step.
void warp_sync() {
    const int order = gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible;
    if (SOFTWARE || HALF_SUBGROUPS) memoryBarrier(gl_ScopeSubgroup, gl_StorageSemanticsShared, order);
    else controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, order);
}

// The index in the subgroup of this warp's first lane.
uint warp_start() { return HALF_SUBGROUPS ? gl_SubgroupInvocationID & uint(WARP) : 0u; }

uint warp_ballot(bool vote) {
    if (!HALF_SUBGROUPS) return subgroupBallot(vote).x;
    return bitfieldExtract(subgroupBallot(vote)[warp_start() / 32u], int(warp_start() % 32u), WARP);
}

#define warp_read(x, from) subgroupShuffle(x, warp_start() + uint(from))

#define DEFINE_WARP_SUM(T, name, subgroup_sum) \
    T name(T x) { \
        if (!HALF_SUBGROUPS) return subgroup_sum(x); \
        bool is_upper = warp_start() > 0u; \
        T in_lower = subgroup_sum(is_upper ? T(0) : x), in_upper = subgroup_sum(is_upper ? x : T(0)); \
        return is_upper ? in_upper : in_lower; \
    }
DEFINE_WARP_SUM(int, warp_sum, subgroupAdd)
DEFINE_WARP_SUM(uint, warp_sum, subgroupAdd)
DEFINE_WARP_SUM(float, warp_sum, subgroupAdd)
DEFINE_WARP_SUM(int, warp_prefix, subgroupExclusiveAdd)
DEFINE_WARP_SUM(uint, warp_prefix, subgroupExclusiveAdd)

// Macros, because a function would get a copy of its target.
#define atomic_add(target, x) atomicAdd(target, x, gl_ScopeQueueFamily, 0, 0)
#define atomic_load(source) atomicLoad(source, gl_ScopeQueueFamily, 0, 0)
#define atomic_store(target, x) atomicStore(target, x, gl_ScopeQueueFamily, 0, 0)
#define atomic_exchange(target, x) atomicExchange(target, x, gl_ScopeQueueFamily, 0, 0)
#define team_add(target, x) atomicAdd(target, x, gl_ScopeWorkgroup, 0, 0)

float saturate(float x) { return clamp(x, 0.0f, 1.0f); }

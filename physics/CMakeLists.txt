set(mujoco_version 3.12.0)
find_package(MuJoCo ${mujoco_version} REQUIRED)
find_package(assimp REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(tinyxml2 REQUIRED)

trine_library(physics)
trine_unit(trine_physics import import)
trine_unit(trine_physics worlds . api)
trine_unit(trine_physics control control)
trine_unit(trine_physics task COLD task)
target_link_libraries(trine_physics PUBLIC trine_compute Eigen3::Eigen
    PRIVATE MuJoCo::headers assimp::assimp OpenMP::OpenMP_CXX tinyxml2::tinyxml2 ${CMAKE_DL_LIBS})

trine_kernel(trine_physics step_basic step/step.h TEAMS_PER_BLOCK 8 REGISTERS 128 SHORT_LOOPS DEFINE BASIC)
trine_kernel(trine_physics step_fused step/step.h TEAMS_PER_BLOCK 8 REGISTERS 128 SHORT_LOOPS)
trine_kernel(trine_physics step_spread step/step.h LANES 256 REGISTERS 128 DEFINE SPREAD ONE_SIMD_WIDTH)
trine_kernel(trine_physics step_newton step/step.h TEAMS_PER_BLOCK 8 REGISTERS 128 HALF_WARPS INLINE_SPIRV SHORT_LOOPS
    DEFINE NEWTON)
trine_kernel(trine_physics step_newton_spread step/step.h LANES 256 REGISTERS 128 SHORT_LOOPS DEFINE NEWTON SPREAD ONE_SIMD_WIDTH)
# These share the step's arguments and stages. Their arenas are in device memory, and they serve every contact mode.
set(beside_step SHORT_LOOPS DEFINE SPREAD ONE_TEAM ONE_SIMD_WIDTH)
trine_kernel(trine_physics derive_outputs outputs/outputs.h ${beside_step} ANY_MODE)
trine_kernel(trine_physics query_jacobians queries/jacobians.h ${beside_step})
trine_kernel(trine_physics query_rays queries/rays.h ${beside_step})
trine_kernel(trine_physics transfer_states queries/states.h ${beside_step} ANY_MODE)
trine_kernel(trine_physics update_tables update/update_tables.h ${beside_step})
trine_kernel(trine_physics set_constants update/set_const.h ${beside_step})
trine_kernel(trine_physics differences control/differences.h DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_physics sampling control/sampling.h DEFINE ONE_SIMD_WIDTH)

# Programs load this copy at run time, from lib/trine/ beside their own bin/.
target_compile_definitions(trine_physics PRIVATE TRINE_MUJOCO_VERSION="${mujoco_version}")
set(TRINE_MUJOCO_COPY ${PROJECT_BINARY_DIR}/lib/trine/libmujoco.so.${mujoco_version} CACHE INTERNAL "")
if(TRINE_SANITIZE)  # ASan forbids the private binding that lets two copies share a process
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/trine)
    file(REMOVE ${TRINE_MUJOCO_COPY})
    file(CREATE_LINK ${MuJoCo_LIBRARY} ${TRINE_MUJOCO_COPY} SYMBOLIC)
else()
    configure_file(${MuJoCo_LIBRARY} ${TRINE_MUJOCO_COPY} COPYONLY)
endif()
get_filename_component(mujoco_folder ${MuJoCo_LIBRARY} DIRECTORY)
trine_licence(mujoco ${mujoco_folder}/../mujoco-${mujoco_version}.dist-info/licenses/* ${mujoco_folder}/../LICENSE
    ${mujoco_folder}/../THIRD_PARTY_NOTICES*)

set(mujoco_version 3.12.0)
find_package(MuJoCo ${mujoco_version} REQUIRED)

trine_library(physics
    bounds.cpp
    device_model.cpp
    layout.cpp
    parameters.cpp
    starts.cpp
    worlds.cpp
    worlds_setup.cpp
    worlds_states.cpp
    api/compiled_model.cpp
    api/model.cpp
    api/planner.cpp
    api/randomise.cpp
    api/rollout.cpp
    api/worlds.cpp
    control/rollouts.cpp
    control/sampler.cpp
    control/terms.cpp
    task/csv_reader.cpp
    task/motion.cpp
    task/task.cpp
    import/actuators.cpp
    import/articulation.cpp
    import/hull.cpp
    import/import.cpp
    import/levers.cpp
    import/mujoco_library.cpp
    import/pairs.cpp
    import/sensors.cpp
    import/shapes.cpp
    import/softness.cpp
    import/targets.cpp
    import/unsupported.cpp
    import/versions.cpp)
target_link_libraries(trine_physics PUBLIC trine_compute Eigen3::Eigen PRIVATE MuJoCo::headers ${CMAKE_DL_LIBS})

trine_kernel(trine_physics step_basic step/step.h CREW 8 REGISTERS 128 SHORT_LOOPS DEFINE BASIC)
trine_kernel(trine_physics step_fused step/step.h CREW 8 REGISTERS 128 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_physics step_spread step/step.h LANES 256 REGISTERS 128 DEFINE SPREAD ONE_SIMD_WIDTH)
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

find_package(CLI11 2.1 REQUIRED)

add_executable(trine cli/devices.cpp cli/export.cpp cli/info.cpp cli/main.cpp cli/run.cpp cli/terminal.cpp)
target_sources(trine PRIVATE cli/convert.cpp cli/equilibrium.cpp cli/options.cpp cli/plasma.cpp cli/render.cpp
    cli/tokamak.cpp)
target_include_directories(trine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trine PRIVATE trine_engine CLI11::CLI11)
if(NOT SKBUILD)
    install(TARGETS trine DESTINATION bin)
endif()

if(TRINE_PYTHON)
    add_subdirectory(python)
endif()

if(TRINE_TESTS)
    find_package(benchmark REQUIRED)
    find_package(fmt REQUIRED)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    add_executable(trine-bench bench/bin.cpp bench/cameras.cpp bench/gyro.cpp bench/main.cpp bench/physics.cpp
        bench/plasma.cpp bench/rollout.cpp bench/sort.cpp bench/splat.cpp bench/splat_files.cpp bench/splat_workload.cpp)
    target_include_directories(trine-bench PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(trine-bench PRIVATE trine_particles trine_scene MuJoCo::mujoco benchmark::benchmark OpenMP::OpenMP_CXX)
    if(TRINE_CUDA)
        target_sources(trine-bench PRIVATE bench/cub_sort.cu)
        target_compile_definitions(trine-bench PRIVATE TRINE_CUDA)
    endif()

    add_executable(trine-reorient bench/reorient.cpp)
    target_link_libraries(trine-reorient PRIVATE Trine::physics MuJoCo::mujoco CLI11::CLI11 fmt::fmt)
    add_executable(trine-control-loop examples/control_loop.cpp)
    target_link_libraries(trine-control-loop PRIVATE Trine::physics)
endif()

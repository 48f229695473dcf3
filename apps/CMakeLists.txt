find_package(CLI11 2.1 REQUIRED)

add_executable(trine cli/devices.cpp cli/export.cpp cli/info.cpp cli/main.cpp cli/run.cpp cli/terminal.cpp)
target_include_directories(trine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trine PRIVATE trine_engine CLI11::CLI11)

if(TRINE_PYTHON)
    add_subdirectory(python)
endif()

if(TRINE_TESTS)
    find_package(benchmark REQUIRED)
    add_executable(trine-bench bench/bin.cpp bench/main.cpp bench/physics.cpp)
    target_include_directories(trine-bench PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(trine-bench PRIVATE trine_physics MuJoCo::mujoco benchmark::benchmark)
endif()

cmake_minimum_required(VERSION 3.22)
project(Trine VERSION 0.1.0 LANGUAGES C CXX)

option(TRINE_CUDA "Build the CUDA backend, if nvcc is found" ON)
option(TRINE_VULKAN "Build the Vulkan backend, if glslc and volk are found" ON)
option(TRINE_PROGRAMS "Build the trine command, which needs HDF5" ${PROJECT_IS_TOP_LEVEL})
option(TRINE_VIEWER "Give it a window, if Vulkan, Dear ImGui and GLFW are found" ON)
option(TRINE_MPI "Let it spread a run over ranks, if MPI is found" ON)
option(TRINE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(TRINE_SPLATTING "Put Gaussian splats and cameras in the library, which then needs their codecs" ON
    "NOT TRINE_PROGRAMS;NOT TRINE_TESTS" ON)
cmake_dependent_option(TRINE_PLASMA "Put plasma in the library, which then needs muParser" ${TRINE_SPLATTING}
    "NOT TRINE_PROGRAMS;NOT TRINE_TESTS" ON)
option(TRINE_PYTHON "Build the Python module" OFF)
option(TRINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRINE_WERROR "Treat warnings as errors" OFF)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
include(Toolchain)
include(Kernels)

# Each folder may include only those listed before it; trine_library checks that.
add_subdirectory(compute)
add_subdirectory(physics)
if(TRINE_PLASMA)
    add_subdirectory(particles)
endif()
if(TRINE_SPLATTING)
    add_subdirectory(splatting)
    add_subdirectory(engine)
endif()
include(Install)

if(TRINE_PROGRAMS)
    add_subdirectory(apps)
endif()

if(TRINE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

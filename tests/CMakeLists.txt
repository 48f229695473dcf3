find_package(GTest REQUIRED)
find_package(PNG REQUIRED)

add_library(trine_test_support STATIC)
trine_unit(trine_test_support support COLD
    support/backends.cpp support/files.cpp support/main.cpp support/ranks.cpp support/required.cpp)
target_include_directories(trine_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(trine_test_support PUBLIC trine_compute GTest::gmock)

# Each layer's tests are a program, trine-tests-<layer>, which needs only that layer and those below it.
add_custom_target(trine-tests)
function(trine_tests layer)
    add_executable(trine-tests-${layer})
    target_link_libraries(trine-tests-${layer} PRIVATE trine_test_support ${ARGN})
    add_dependencies(trine-tests trine-tests-${layer})
endfunction()

trine_tests(compute)
trine_unit(trine-tests-compute compute COLD compute)
trine_kernel(trine-tests-compute test_affine compute/kernels/affine.h LANES 64)
trine_kernel(trine-tests-compute test_bvh_leaves compute/kernels/bvh_leaves.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine-tests-compute test_collectives_warp compute/kernels/collectives.h)
trine_kernel(trine-tests-compute test_collectives_wide compute/kernels/collectives.h LANES 128)
trine_kernel(trine-tests-compute test_doubles compute/kernels/doubles.h DEFINE FLOAT32 ONE_SIMD_WIDTH)
trine_kernel(trine-tests-compute test_halves compute/kernels/halves.h LANES 64)
trine_kernel(trine-tests-compute test_long_loop compute/kernels/long_loop.h)
trine_kernel(trine-tests-compute test_tree_search compute/kernels/tree_search.h LANES 64)

add_library(trine_test_scene STATIC)
trine_unit(trine_test_scene scene COLD support/scene.cpp)
target_link_libraries(trine_test_scene PUBLIC trine_test_support trine_physics MuJoCo::mujoco)

trine_tests(physics trine_test_scene)
trine_unit(trine-tests-physics physics COLD physics)
trine_unit(trine-tests-physics control COLD physics/control)  # apart, since its Model and Worlds are the public ones
trine_kernel(trine-tests-physics test_probe physics/kernels/probe.h DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine-tests-physics test_rows_probe physics/kernels/rows_probe.h LANES 256 DEFINE NEWTON SPREAD ONE_SIMD_WIDTH)
# The brute-force oracle would take minutes under the sanitizers. The kernels that it checks stay instrumented.
trine_unit(trine-tests-physics collision physics/collision)
set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/units/collision.cpp APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-sanitize=all)
if(TRINE_CUDA)
    trine_unit(trine-tests-physics cuda COLD physics/cuda)
    target_link_libraries(trine-tests-physics PRIVATE CUDA::cudart_static)
endif()

add_library(trine_test_oracle STATIC)
trine_unit(trine_test_oracle oracle COLD support/captures.cpp support/oracle.cpp)
target_link_libraries(trine_test_oracle PUBLIC trine_test_support trine_splatting)

trine_tests(splatting trine_test_oracle PNG::PNG)
trine_unit(trine-tests-splatting splatting COLD splatting)
trine_kernel(trine-tests-splatting test_raw_deformation splatting/kernels/raw_deformation.h LANES 128 DEFINE ONE_SIMD_WIDTH)

add_library(trine_test_decks STATIC)
trine_unit(trine_test_decks decks COLD support/decks.cpp)
target_link_libraries(trine_test_decks PUBLIC trine_test_support trine_particles PRIVATE Eigen3::Eigen)

trine_tests(particles trine_test_decks Eigen3::Eigen)
trine_unit(trine-tests-particles particles COLD particles)

trine_tests(engine trine_test_decks trine_test_oracle trine_test_scene trine_scene)
trine_unit(trine-tests-engine engine COLD engine allocation_test.cpp)
if(TARGET trine_kinds)
    trine_unit(trine-tests-engine live COLD engine/live)
    target_link_libraries(trine-tests-engine PRIVATE trine_kinds)
endif()
if(TARGET trine_cli)
    # It links no kind of run, and so shows that the shared code needs none.
    trine_tests(kinds trine_cli)
    trine_unit(trine-tests-kinds kinds COLD engine/kind)
endif()
if(TARGET trine_viewer)
    trine_unit(trine-tests-engine viewer COLD apps/viewer)
    target_link_libraries(trine-tests-engine PRIVATE trine_viewer)
endif()

if(TRINE_VULKAN AND TARGET trine_kinds AND NOT TRINE_SANITIZE)
    get_property(kernels GLOBAL PROPERTY TRINE_KERNELS)
    list(TRANSFORM kernels REPLACE ".+" "KERNEL(\\0)")
    list(JOIN kernels "\n" kernels)
    file(CONFIGURE OUTPUT all_kernels.inc CONTENT "${kernels}\n")
    add_executable(trine-compile-pipelines compile_pipelines.cpp)
    target_include_directories(trine-compile-pipelines PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
    target_include_directories(trine-compile-pipelines SYSTEM PRIVATE ${VOLK_INCLUDE_DIR})
    target_link_libraries(trine-compile-pipelines PRIVATE trine_kinds)
endif()

if(TRINE_SANITIZE)  # UBSan is for Trine's own code, and is slow to compile into the tests' assertions
    file(GLOB test_units ${CMAKE_CURRENT_BINARY_DIR}/units/*.cpp)
    set_property(SOURCE ${test_units} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=undefined)
    # Under ASan alone, GCC 12 warns falsely about <regex>.
    set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/units/particles.cpp APPEND PROPERTY COMPILE_OPTIONS
        $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

# Tests and benchmarks find these beside their bin/, as they do in a bundle.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/assets ${PROJECT_BINARY_DIR}/assets SYMBOLIC)

include(Suites.cmake)

find_package(GTest REQUIRED)
find_package(PNG REQUIRED)

add_executable(trine-tests
    allocation_test.cpp
    support/backends.cpp
    support/files.cpp
    support/ranks.cpp
    support/scene.cpp
    compute/archive_test.cpp
    compute/dialect_test.cpp
    compute/queue_test.cpp
    compute/scan_test.cpp
    compute/sort_test.cpp
    engine/among_splats_test.cpp
    engine/lighting_test.cpp
    engine/rays_test.cpp
    engine/shoot.cpp
    particles/conservation_test.cpp
    particles/deck_test.cpp
    particles/equilibrium_test.cpp
    particles/fields_test.cpp
    particles/geqdsk_writer.cpp
    particles/gyro_test.cpp
    particles/itg_test.cpp
    particles/loading_test.cpp
    particles/orbits_test.cpp
    particles/ranks_test.cpp
    particles/support.cpp
    particles/theory_test.cpp
    physics/big_worlds_test.cpp
    physics/collision_test.cpp
    physics/comfree_test.cpp
    physics/constraints_test.cpp
    physics/contact_test.cpp
    physics/contraptions.cpp
    physics/control/planner_test.cpp
    physics/control/rollout_test.cpp
    physics/control/worlds_test.cpp
    physics/dynamics_test.cpp
    physics/import_test.cpp
    physics/parameters_test.cpp
    physics/probe.cpp
    physics/robots_test.cpp
    physics/sensors_test.cpp
    physics/stress_test.cpp
    physics/terrain_test.cpp
    physics/versions_test.cpp
    physics/worlds_test.cpp
    splatting/budget_test.cpp
    splatting/bvh_test.cpp
    splatting/cameras_test.cpp
    splatting/damage_test.cpp
    splatting/edit_test.cpp
    splatting/fixtures_test.cpp
    splatting/generator_test.cpp
    splatting/gltf_test.cpp
    splatting/hexplane_test.cpp
    splatting/load_test.cpp
    splatting/oracle.cpp
    splatting/orbit_test.cpp
    splatting/reference_test.cpp
    splatting/render_test.cpp
    splatting/samples.cpp
    splatting/save_test.cpp
    splatting/trained_files.cpp)
if(TARGET trine_live)
    target_sources(trine-tests PRIVATE engine/live_plasma_test.cpp engine/live_robots_test.cpp engine/player_test.cpp)
    target_link_libraries(trine-tests PRIVATE trine_live)
endif()
if(TARGET trine_viewer)
    target_sources(trine-tests PRIVATE apps/viewer/screen_test.cpp)
    target_link_libraries(trine-tests PRIVATE trine_viewer)
endif()
# Optimising the tests themselves any further costs more time than it saves.
get_target_property(sources trine-tests SOURCES)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<IF:$<BOOL:${TRINE_SANITIZE}>,-Og,-O1>)
target_include_directories(trine-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trine-tests PRIVATE
    trine_particles trine_scene MuJoCo::mujoco Eigen3::Eigen PNG::PNG GTest::gmock GTest::gtest_main)
if(TRINE_CUDA)
    target_sources(trine-tests PRIVATE physics/control/stream_test.cpp)
    target_link_libraries(trine-tests PRIVATE CUDA::cudart_static)
endif()

trine_kernel(trine-tests test_affine compute/kernels/affine.h LANES 64)
trine_kernel(trine-tests test_collectives_warp compute/kernels/collectives.h)
trine_kernel(trine-tests test_collectives_wide compute/kernels/collectives.h LANES 128)
trine_kernel(trine-tests test_halves compute/kernels/halves.h LANES 64)
trine_kernel(trine-tests test_long_loop compute/kernels/long_loop.h)
trine_kernel(trine-tests test_tree_search compute/kernels/tree_search.h LANES 64)
trine_kernel(trine-tests test_probe physics/kernels/probe.h DEFINE ONE_SIMD_WIDTH)

# Tests and benchmarks find these beside their bin/, as they do in a bundle.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/assets ${PROJECT_BINARY_DIR}/assets SYMBOLIC)

add_test(NAME trine-tests COMMAND trine-tests)

# The brute-force oracle would take minutes under the sanitizers. The kernels that it checks stay instrumented.
set_source_files_properties(physics/collision_test.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

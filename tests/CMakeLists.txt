find_package(GTest REQUIRED)

add_executable(trine-tests
    support/backends.cpp
    compute/dialect_test.cpp
    compute/queue_test.cpp)
target_include_directories(trine-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(trine-tests PRIVATE Trine::compute GTest::gmock GTest::gtest_main)

trine_kernel(trine-tests test_affine compute/kernels/affine.h LANES 64)
trine_kernel(trine-tests test_collectives_warp compute/kernels/collectives.h)
trine_kernel(trine-tests test_collectives_wide compute/kernels/collectives.h LANES 128)
trine_kernel(trine-tests test_halves compute/kernels/halves.h LANES 64)
trine_kernel(trine-tests test_long_loop compute/kernels/long_loop.h)
trine_kernel(trine-tests test_tree_search compute/kernels/tree_search.h LANES 64)

add_test(NAME trine-tests COMMAND trine-tests)

find_path(nanoflann_INCLUDE_DIR nanoflann.hpp REQUIRED)
target_include_directories(trine_splatting SYSTEM PRIVATE ${nanoflann_INCLUDE_DIR})

target_sources(trine_splatting PRIVATE
    budget/cluster.cpp budget/contribution.cpp budget/limits.cpp budget/ranking.cpp budget/thinning.cpp)

trine_kernel(trine_splatting weigh_splats budget/weigh.h WARPS 4)
trine_kernel(trine_splatting thin_splats budget/thin_splats.h DEFINE ONE_SIMD_WIDTH)

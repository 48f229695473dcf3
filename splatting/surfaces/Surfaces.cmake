target_sources(trine_splatting PRIVATE surfaces/bvh.cpp surfaces/surfaces.cpp surfaces/textures.cpp)

trine_kernel(trine_splatting fit_solids surfaces/fit.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting cast_rays surfaces/cast.h LANES 64 REGISTERS 128 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting join_fringe surfaces/join_fringe.h LANES 256 DEFINE ONE_SIMD_WIDTH)

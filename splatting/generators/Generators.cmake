target_sources(trine_splatting PRIVATE
    generators/deformation.cpp generators/directional.cpp generators/hexplane.cpp generators/readers.cpp
    generators/sequence.cpp generators/spacetime.cpp generators/target.cpp)

trine_kernel(trine_splatting update_splats generators/update.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting spacetime_splats generators/spacetime.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting slice_splats generators/directional.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting deform_splats generators/deform.h LANES 128)

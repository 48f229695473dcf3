find_package(OpenMP REQUIRED COMPONENTS CXX)

target_sources(trine_splatting PRIVATE
    render/bin_lists.cpp render/depth_order.cpp render/device_splats.cpp render/lister.cpp render/rasteriser.cpp
    render/renderer.cpp render/splat_set.cpp render/splat_views.cpp)
target_link_libraries(trine_splatting PRIVATE OpenMP::OpenMP_CXX)

trine_kernel(trine_splatting put_view render/put_view.h DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting aim_views render/aim.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting project_splats render/project.h LANES 256 REGISTERS 64)
trine_kernel(trine_splatting gather_depths render/gather_depths.h LANES 128 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting count_pairs render/count_pairs.h WARPS 4 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting write_pairs render/write_pairs.h LANES 256)
trine_kernel(trine_splatting find_lists render/find_lists.h WARPS 8 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting crop_splats render/crop.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_splatting develop render/develop.h LANES 256 DEFINE ONE_SIMD_WIDTH)

function(blend_kernels name header)
    trine_kernel(trine_splatting ${name} ${header} WARPS 4 DEFINE ${ARGN})
    trine_kernel(trine_splatting ${name}_fine ${header} WARPS 4 REGISTERS 64 DEFINE FINE ${ARGN})
endfunction()
blend_kernels(blend_colour render/blend.h)
blend_kernels(blend_with_depth render/blend.h DEPTH)
blend_kernels(blend_overdraw render/blend.h OVERDRAW ONE_SIMD_WIDTH)
blend_kernels(blend_over render/blend_over.h)

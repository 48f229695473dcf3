find_package(OpenMP REQUIRED COMPONENTS CXX)
target_sources(trine_particles PRIVATE pic/forecast.cpp pic/simulation.cpp
    pic/background.cpp pic/domain.cpp pic/ferry.cpp pic/fields.cpp pic/halo.cpp pic/history.cpp pic/laser.cpp pic/loading.cpp
    pic/maxwell.cpp pic/mesh.cpp pic/poisson.cpp pic/population.cpp pic/reals.cpp pic/sources.cpp pic/tiled_particles.cpp)
target_link_libraries(trine_particles PRIVATE OpenMP::OpenMP_CXX)

foreach(bits 32 64)
    foreach(dimensions 1 2 3)
        foreach(order 1 2 3)
            math(EXPR registers "${bits} * 4")
            if(order EQUAL 1)  # it waits on memory, so more warps gain more than a few spills lose
                math(EXPR registers "${bits} * 2")
            endif()
            trine_kernel(trine_particles advance${bits}_${dimensions}d_order${order} pic/kernels/advance.h
                LANES 128 REGISTERS ${registers} DEFINE FLOAT${bits} DIMENSIONS=${dimensions} ORDER=${order})
        endforeach()
    endforeach()
    trine_kernel(trine_particles ferry${bits} pic/kernels/ferry.h LANES 64 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
    trine_kernel(trine_particles maxwell${bits} pic/kernels/maxwell.h LANES 64 DEFINE FLOAT${bits})
    trine_kernel(trine_particles measure${bits} pic/kernels/measure.h DEFINE FLOAT${bits})
    trine_kernel(trine_particles migrate${bits} pic/kernels/migrate.h LANES 64 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
    trine_kernel(trine_particles multigrid${bits} pic/kernels/multigrid.h LANES 256 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
endforeach()
trine_kernel(trine_particles binomial pic/kernels/binomial.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_particles halo pic/kernels/halo.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_particles slide pic/kernels/slide.h LANES 256 DEFINE ONE_SIMD_WIDTH)

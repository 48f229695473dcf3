find_package(muparser 2.3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

trine_library(particles)
trine_unit(trine_particles deck COLD api deck)
trine_unit(trine_particles pic pic)
trine_unit(trine_particles tokamak tokamak)
trine_unit(trine_particles gyro gyro)
target_link_libraries(trine_particles PUBLIC trine_compute PRIVATE Eigen3::Eigen muparser::muparser OpenMP::OpenMP_CXX)

foreach(bits 32 64)
    foreach(dimensions 1 2 3)
        foreach(order 1 2 3)
            math(EXPR registers "${bits} * 4")
            if(order EQUAL 1)  # memory-bound, so higher occupancy is worth a few register spills
                math(EXPR registers "${bits} * 2")
            endif()
            trine_kernel(trine_particles advance${bits}_${dimensions}d_order${order} pic/kernels/advance.h
                LANES 128 REGISTERS ${registers} DEFINE FLOAT${bits} DIMENSIONS=${dimensions} ORDER=${order})
        endforeach()
    endforeach()
    trine_kernel(trine_particles particle_exchange${bits} pic/kernels/particle_exchange.h
        LANES 64 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
    trine_kernel(trine_particles fdtd${bits} pic/kernels/fdtd.h LANES 64 DEFINE FLOAT${bits})
    trine_kernel(trine_particles cherenkov_filter${bits} pic/kernels/cherenkov_filter.h
        LANES 64 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
    trine_kernel(trine_particles field_diagnostics${bits} pic/kernels/field_diagnostics.h DEFINE FLOAT${bits})
    trine_kernel(trine_particles migrate${bits} pic/kernels/migrate.h LANES 64 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
    trine_kernel(trine_particles multigrid${bits} pic/kernels/multigrid.h LANES 256 DEFINE FLOAT${bits} ONE_SIMD_WIDTH)
endforeach()
trine_kernel(trine_particles binomial_filter pic/kernels/binomial_filter.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_particles ghost_exchange pic/kernels/ghost_exchange.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_particles window_shift pic/kernels/window_shift.h LANES 256 DEFINE ONE_SIMD_WIDTH)

trine_kernel(trine_particles follow tokamak/kernels/follow.h DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_particles push_markers gyro/kernels/push.h LANES 96)
trine_kernel(trine_particles solve gyro/kernels/solve.h LANES 128)

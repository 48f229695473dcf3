target_sources(trine_particles PRIVATE
    gyro/annulus.cpp
    gyro/basis.cpp
    gyro/device_mesh.cpp
    gyro/elements.cpp
    gyro/field_solver.cpp
    gyro/fit.cpp
    gyro/forecast.cpp
    gyro/loading.cpp
    gyro/markers.cpp
    gyro/response.cpp
    gyro/simulation.cpp)
target_link_libraries(trine_particles PRIVATE Eigen3::Eigen)

trine_kernel(trine_particles push_markers gyro/kernels/push.h LANES 96)
trine_kernel(trine_particles solve gyro/kernels/solve.h LANES 128)

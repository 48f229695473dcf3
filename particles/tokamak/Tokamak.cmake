target_sources(trine_particles PRIVATE
    api/tokamak.cpp
    tokamak/deck.cpp
    tokamak/device_field.cpp
    tokamak/equilibrium.cpp
    tokamak/geqdsk.cpp
    tokamak/geqdsk_records.cpp
    tokamak/orbits.cpp
    tokamak/outlines.cpp
    tokamak/read_gyrokinetic.cpp
    tokamak/read_orbits.cpp
    tokamak/spline.cpp
    tokamak/surfaces.cpp)
trine_kernel(trine_particles follow tokamak/kernels/follow.h DEFINE ONE_SIMD_WIDTH)

# Cameras on robots are part of libtrine, so they need nothing of HDF5.
trine_library(scene)
trine_unit(trine_scene scene scene)
target_link_libraries(trine_scene PUBLIC trine_physics trine_splatting PRIVATE MuJoCo::headers)
trine_kernel(trine_scene find_transforms scene/mounts.h LANES 64 DEFINE ONE_SIMD_WIDTH)

if(NOT TRINE_PROGRAMS)
    return()
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

include(plots/Plots.cmake)

trine_library(engine)
trine_unit(trine_engine shared COLD input output pictures run)
trine_unit(trine_engine robots COLD robots splats)
trine_unit(trine_engine plasma COLD plasma tokamak)
target_link_libraries(trine_engine
    PUBLIC trine_scene trine_particles trine_plots nlohmann_json::nlohmann_json
    PRIVATE HDF5::HDF5 PNG::PNG Threads::Threads ZLIB::ZLIB)
target_compile_definitions(trine_engine PUBLIC TRINE_VERSION="${PROJECT_VERSION}")
target_compile_definitions(trine_engine PRIVATE TRINE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_options(trine_engine INTERFACE LINKER:--build-id)  # which a run records

# What the viewer shows, without a window.
trine_library(live)
trine_unit(trine_live live playback */live)
target_link_libraries(trine_live PUBLIC trine_engine Threads::Threads PRIVATE MuJoCo::headers)

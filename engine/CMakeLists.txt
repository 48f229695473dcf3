# Cameras on robots are part of libtrine, so they need nothing of HDF5.
trine_library(scene
    scene/appearance.cpp scene/cameras.cpp scene/meshes.cpp scene/rigging.cpp scene/robot_cameras.cpp scene/scene_file.cpp)
target_link_libraries(trine_scene PUBLIC trine_physics trine_splatting PRIVATE MuJoCo::headers)
trine_kernel(trine_scene find_stances scene/mounts.h LANES 64 DEFINE ONE_SIMD_WIDTH)

if(NOT TRINE_PROGRAMS)
    return()
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

include(plots/Plots.cmake)

trine_library(engine
    input/controls_file.cpp
    input/file_kind.cpp
    input/inputs_file.cpp
    output/checkpoint_file.cpp
    output/compression.cpp
    output/export.cpp
    output/hdf5.cpp
    output/provenance.cpp
    output/run_claim.cpp
    output/run_files.cpp
    pictures/albums.cpp
    pictures/names.cpp
    pictures/picture.cpp
    pictures/picture_settings.cpp
    pictures/picture_writer.cpp
    pictures/video.cpp
    plasma/description.cpp
    plasma/field_panel.cpp
    plasma/history.cpp
    plasma/history_export.cpp
    plasma/history_panels.cpp
    plasma/openpmd.cpp
    plasma/phase_panel.cpp
    plasma/plasma_pictures.cpp
    plasma/plasma_reader.cpp
    plasma/plasma_run.cpp
    plasma/plasma_writer.cpp
    plasma/snapshot_file.cpp
    robots/camera_recorder.cpp
    robots/control_loop.cpp
    robots/frames.cpp
    robots/overview.cpp
    robots/recordings.cpp
    robots/replay.cpp
    robots/robot_inputs.cpp
    robots/robot_pictures.cpp
    robots/robot_run.cpp
    robots/robot_source.cpp
    robots/run_export.cpp
    robots/run_folder.cpp
    run/checkpoints.cpp
    run/orders.cpp
    run/rank_state.cpp
    run/run_loop.cpp
    splats/splat_pictures.cpp
    splats/splat_sources.cpp
    tokamak/description.cpp
    tokamak/equilibrium_facts.cpp
    tokamak/figures.cpp
    tokamak/mode_scan.cpp
    tokamak/records.cpp
    tokamak/text_files.cpp
    tokamak/tokamak_pictures.cpp
    tokamak/tokamak_reader.cpp
    tokamak/tokamak_run.cpp
    tokamak/tokamak_writer.cpp)
target_link_libraries(trine_engine
    PUBLIC trine_scene trine_particles trine_plots nlohmann_json::nlohmann_json
    PRIVATE HDF5::HDF5 PNG::PNG Threads::Threads ZLIB::ZLIB)
target_compile_definitions(trine_engine PUBLIC TRINE_VERSION="${PROJECT_VERSION}")
set_property(SOURCE output/provenance.cpp
    PROPERTY COMPILE_DEFINITIONS TRINE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_options(trine_engine INTERFACE LINKER:--build-id)  # which a run records

include(live/Live.cmake)

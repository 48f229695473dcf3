# Cameras on robots are part of libtrine, so they need nothing of HDF5.
trine_library(scene)
trine_unit(trine_scene scene scene)
target_link_libraries(trine_scene PUBLIC trine_physics trine_splatting PRIVATE MuJoCo::headers)
target_compile_definitions(trine_scene PRIVATE TRINE_VERSION="${PROJECT_VERSION}")
trine_kernel(trine_scene find_transforms scene/find_transforms.h LANES 64 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_scene update_looks scene/update_looks.h DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_scene convert_image scene/convert_image.h LANES 64 DEFINE ONE_SIMD_WIDTH)

if(NOT TRINE_PROGRAMS)
    return()
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# The kinds of run: one folder each, as kind/kind.h describes. A file goes to the first kind that recognises it.
set(kinds robots plasma tokamak splats training)

# What all kinds share. Its include root has only the shared folders, so an #include of a kind does not compile here,
# nor in the command line or the viewer's shell.
add_library(trine_engine STATIC)
set(shared_root ${PROJECT_BINARY_DIR}/include/engine_shared)
file(MAKE_DIRECTORY ${shared_root}/engine)
foreach(folder kind output pictures playback plots run)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${shared_root}/engine/${folder} SYMBOLIC)
endforeach()
target_include_directories(trine_engine PUBLIC ${shared_root})
trine_unit(trine_engine shared COLD kind output pictures playback run)
include(plots/Plots.cmake)
target_link_libraries(trine_engine
    PUBLIC trine_splatting nlohmann_json::nlohmann_json Threads::Threads PRIVATE HDF5::HDF5 PNG::PNG ZLIB::ZLIB)
target_compile_definitions(trine_engine PUBLIC TRINE_VERSION="${PROJECT_VERSION}")
target_compile_definitions(trine_engine PRIVATE TRINE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_options(trine_engine INTERFACE LINKER:--build-id)  # which a run records

# Each kind is one translation unit. Its optional kind.cmake may add to kind_sources, and to the target trine_kinds.
trine_library(kinds)
set_target_properties(trine_kinds PROPERTIES TRINE_KINDS "${kinds}")
target_link_libraries(trine_kinds PUBLIC trine_engine trine_scene trine_particles PRIVATE MuJoCo::headers)
foreach(kind ${kinds})
    set(kind_sources ${kind})
    include(${CMAKE_CURRENT_SOURCE_DIR}/${kind}/kind.cmake OPTIONAL)
    trine_unit(trine_kinds ${kind} COLD ${kind_sources})
endforeach()
# Their live/ folders rebuild clouds of splats for every frame of the viewer, so those are one unit, fully optimised.
list(TRANSFORM kinds APPEND /live OUTPUT_VARIABLE live_folders)
trine_unit(trine_kinds live ${live_folders})

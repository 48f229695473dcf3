# A project of its own, for Clang: the parsers alone, under libFuzzer, ASan and UBSan. `./dev fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(TrineFuzz LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
foreach(package assimp Eigen3 fmt HDF5 muparser nlohmann_json tinyxml2 tomlplusplus ZLIB)
    find_package(${package} REQUIRED)
endforeach()
get_filename_component(root ../.. ABSOLUTE)
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -ffunction-sections -fdata-sections
    -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS TRINE_ASSERTIONS)
add_link_options(-fsanitize=${sanitizers} LINKER:--gc-sections)
file(GLOB public_headers ${root}/*/include)
include_directories(${root} ${public_headers})
include_directories(SYSTEM ${toml_headers})

function(group name)
    list(TRANSFORM ARGN PREPEND ${root}/)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    add_library(${name} OBJECT ${sources})
    target_link_libraries(${name} PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

# These guide the fuzzer.
group(parsers
    foundation/text/*.cpp engine/kind/kind.cpp engine/output/json.cpp
    engine/output/checkpoint_file.cpp engine/output/global_heap.cpp engine/output/hdf5.cpp engine/output/provenance.cpp
    engine/output/output_folder.cpp engine/output/run_files.cpp engine/output/stored_run.cpp
    engine/output/portable_path.cpp engine/robots/earlier_settings.cpp engine/robots/model_file.cpp engine/robots/controls_file.cpp
    engine/plasma/particle_file.cpp
    engine/plasma/plasma_reader.cpp engine/robots/frames.cpp engine/robots/inputs_file.cpp engine/robots/run_*.cpp
    engine/scene/scene_file.cpp engine/scene/scene_splats.cpp engine/scene/splats_pose.cpp
    engine/tokamak/tokamak_reader.cpp engine/training/history.cpp
    particles/deck/*.cpp particles/tokamak/deck.cpp particles/tokamak/equilibrium.cpp particles/tokamak/geqdsk*.cpp
    particles/tokamak/outlines.cpp particles/tokamak/read_*.cpp particles/tokamak/surfaces.cpp
    physics/control/formula*.cpp physics/control/quantities.cpp physics/control/terms.cpp
    physics/import/urdf_file.cpp physics/task/*.cpp
    splatting/arrays.cpp splatting/origin.cpp splatting/budget/limits.cpp splatting/checks.cpp splatting/formats/*.cpp
    splatting/cameras/camera_files.cpp splatting/cameras/colmap.cpp splatting/cameras/dataset_files.cpp
    splatting/cameras/json_cameras.cpp splatting/cameras/lens_model.cpp splatting/cameras/photo_file.cpp
    splatting/cameras/ply_points.cpp
    splatting/generators/deformation.cpp splatting/generators/directional.cpp splatting/generators/hexplane.cpp
    splatting/generators/readers.cpp splatting/generators/spacetime.cpp)

set_source_files_properties(${root}/engine/output/hdf5.cpp PROPERTIES INCLUDE_DIRECTORIES "${HDF5_INCLUDE_DIRS}")
set_source_files_properties(${root}/engine/output/provenance.cpp ${root}/engine/output/output_folder.cpp
    PROPERTIES COMPILE_DEFINITIONS "TRINE_VERSION=\"0\";TRINE_COMPILER=\"Clang\"")

# These have the sanitizers, and do not. Tracing the comparisons of a spline's arithmetic would take most of the time.
group(harness tests/fuzz/*.cpp tests/particles/geqdsk_writer.cpp tests/splatting/samples.cpp
    tests/splatting/trained_files.cpp)
group(support particles/tokamak/spline.cpp
    compute/devices.cpp physics/import/mujoco_library.cpp)  # without GPUs, and as ASan can load MuJoCo
foreach(name harness support)
    target_compile_options(${name} PRIVATE -fno-sanitize=fuzzer-no-link)
endforeach()
target_compile_definitions(harness PRIVATE TRINE_ASSETS="${root}/assets")

# All else, such as kernels and the model's importer, comes as it is from the release build. Its units
# also define what is compiled above, and the linker takes the first definition.
set(release ${root}/build)
load_cache(${release} READ_WITH_PREFIX release_ CUDA_cudart_static_LIBRARY MuJoCo_INCLUDE_DIR TRINE_MUJOCO_COPY)
string(REGEX MATCH "[0-9][0-9.]*$" mujoco_version ${release_TRINE_MUJOCO_COPY})
target_compile_definitions(support PRIVATE TRINE_SANITIZE TRINE_MUJOCO_VERSION="${mujoco_version}")
foreach(name harness parsers support)
    target_include_directories(${name} SYSTEM PRIVATE ${release_MuJoCo_INCLUDE_DIR})
endforeach()
file(CREATE_LINK ${release}/lib ${PROJECT_BINARY_DIR}/lib SYMBOLIC)

add_executable(trine-fuzz)
set_target_properties(trine-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
target_link_libraries(trine-fuzz PRIVATE harness parsers support
    ${release}/engine/libtrine_kinds.a ${release}/engine/libtrine_engine.a
    ${release}/engine/libtrine_scene.a ${release}/physics/libtrine_physics.a ${release}/splatting/libtrine_splatting.a
    ${release}/particles/libtrine_particles.a ${release}/compute/libtrine_compute.a
    ${release}/foundation/libtrine_foundation.a -Wl,--allow-multiple-definition
    ${release_CUDA_cudart_static_LIBRARY}  # if the kernels were built for CUDA too
    assimp::assimp tinyxml2::tinyxml2 HDF5::HDF5 muparser::muparser ZLIB::ZLIB minizip png turbojpeg webp zstd gomp ${CMAKE_DL_LIBS} -fsanitize=fuzzer)

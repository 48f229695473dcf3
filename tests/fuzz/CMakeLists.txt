# A project of its own, for Clang: the parsers alone, under libFuzzer, ASan and UBSan. `./dev fuzz` builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(TrineFuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
foreach(package Eigen3 fmt muparser nlohmann_json tomlplusplus ZLIB)
    find_package(${package} REQUIRED)
endforeach()
get_filename_component(root ../.. ABSOLUTE)
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -ffunction-sections -fdata-sections
    -fsanitize=fuzzer-no-link,${sanitizers} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${sanitizers} LINKER:--gc-sections)
include_directories(${root} ${root}/compute/include ${root}/physics/include ${root}/splatting/include
    ${root}/particles/include ${root}/engine/include)
include_directories(SYSTEM ${toml_headers})

# The parsers, in groups, of which a target links those that it reaches.
function(group name)
    list(TRANSFORM ARGN PREPEND ${root}/)
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    add_library(${name} OBJECT ${sources})
    target_link_libraries(${name} PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
endfunction()
group(text compute/decimal.cpp compute/spelling.cpp compute/text_file.cpp)
group(tables compute/table_reader.cpp compute/toml_screen.cpp)
group(equilibria particles/tokamak/geqdsk*.cpp particles/tokamak/equilibrium.cpp particles/tokamak/outlines.cpp
    particles/tokamak/spline.cpp particles/tokamak/surfaces.cpp)
group(deck_files particles/deck/*.cpp particles/tokamak/deck.cpp particles/tokamak/read_*.cpp)
group(splat_files splatting/formats/*.cpp splatting/arrays.cpp splatting/generators/deformation.cpp
    splatting/generators/directional.cpp splatting/generators/hexplane.cpp splatting/generators/readers.cpp
    splatting/generators/spacetime.cpp tests/fuzz/splat_support.cpp)
group(camera_files splatting/cameras/camera_files.cpp splatting/cameras/colmap.cpp splatting/cameras/image_size.cpp
    splatting/cameras/json_cameras.cpp splatting/checks.cpp splatting/formats/json_screen.cpp)
group(robot_files physics/task/*.cpp physics/control/terms.cpp engine/input/controls_file.cpp
    engine/scene/scene_file.cpp splatting/budget/limits.cpp)

# Tracing the comparisons of this arithmetic would take most of the time.
set_source_files_properties(${root}/particles/tokamak/spline.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)

# These have the sanitizers, and do not guide the fuzzer.
group(harness tests/fuzz/target.cpp tests/fuzz/mutator.cpp)
group(splat_samples tests/splatting/samples.cpp tests/splatting/trained_files.cpp)
group(geqdsk_samples tests/particles/geqdsk_writer.cpp)
group(loaders compute/devices.cpp physics/import/mujoco_library.cpp)  # without GPUs, and as ASan can load MuJoCo
foreach(name harness splat_samples geqdsk_samples loaders)
    target_compile_options(${name} PRIVATE -fno-sanitize=fuzzer-no-link)
endforeach()
target_compile_definitions(harness PRIVATE TRINE_ASSETS="${root}/assets")

# All else, such as kernels and the model's importer, comes as it is from the release build.
set(release ${root}/build)
load_cache(${release} READ_WITH_PREFIX release_ MuJoCo_INCLUDE_DIR TRINE_MUJOCO_COPY)
string(REGEX MATCH "[0-9][0-9.]*$" mujoco_version ${release_TRINE_MUJOCO_COPY})
target_compile_definitions(loaders PRIVATE TRINE_SANITIZE TRINE_MUJOCO_VERSION="${mujoco_version}")
target_include_directories(loaders SYSTEM PRIVATE ${release_MuJoCo_INCLUDE_DIR})
file(CREATE_LINK ${release}/lib ${PROJECT_BINARY_DIR}/lib SYMBOLIC)
set(others
    ${release}/engine/libtrine_scene.a ${release}/physics/libtrine_physics.a ${release}/splatting/libtrine_splatting.a
    ${release}/particles/libtrine_particles.a ${release}/compute/libtrine_compute.a
    muparser::muparser ZLIB::ZLIB minizip webp zstd gomp ${CMAKE_DL_LIBS})

# fuzz_target(<name> <group>...) makes bin/<name> of <name>.cpp.
function(fuzz_target name)
    add_executable(${name} ${name}.cpp)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
    target_link_libraries(${name} PRIVATE harness text ${ARGN} ${others} -fsanitize=fuzzer)
endfunction()
fuzz_target(cameras camera_files)
fuzz_target(decks deck_files tables equilibria)
fuzz_target(geqdsk equilibria geqdsk_samples)
fuzz_target(ply splat_files splat_samples loaders)
fuzz_target(robots robot_files tables splat_samples loaders)
fuzz_target(splats splat_files splat_samples loaders)

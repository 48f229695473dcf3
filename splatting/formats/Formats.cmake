find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
target_link_libraries(trine_splatting PRIVATE nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ZLIB::ZLIB)

# Debian ships no CMake package for some of these.
function(link_codec name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_include_directories(trine_splatting SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(trine_splatting PRIVATE ${${name}_LIBRARY})
endfunction()
link_codec(minizip minizip/unzip.h)
link_codec(webp webp/decode.h)
link_codec(zstd zstd.h)

target_sources(trine_splatting PRIVATE
    arrays.cpp
    edit.cpp
    symmetry.cpp
    formats/bytes.cpp
    formats/cfg_args.cpp
    formats/checkpoint.cpp
    formats/compressed_ply.cpp
    formats/compression.cpp
    formats/dot_splat.cpp
    formats/gltf_document.cpp
    formats/gltf_reader.cpp
    formats/gltf_scene.cpp
    formats/gltf_writer.cpp
    formats/input_file.cpp
    formats/json.cpp
    formats/json_screen.cpp
    formats/ksplat.cpp
    formats/load.cpp
    formats/model_folders.cpp
    formats/pickle.cpp
    formats/ply.cpp
    formats/ply_header.cpp
    formats/ply_rows.cpp
    formats/readers.cpp
    formats/recognise.cpp
    formats/save.cpp
    formats/sog.cpp
    formats/spatial_order.cpp
    formats/spz_reader.cpp
    formats/spz_writer.cpp
    formats/uri.cpp
    formats/webp_image.cpp
    formats/writers.cpp
    formats/zip_archive.cpp)

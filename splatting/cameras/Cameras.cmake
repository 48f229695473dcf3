find_package(nlohmann_json 3.9 REQUIRED)

target_sources(trine_splatting PRIVATE
    cameras/camera_files.cpp
    cameras/colmap.cpp
    cameras/image_size.cpp
    cameras/json_cameras.cpp
    cameras/orbit.cpp
    cameras/subject.cpp)
target_link_libraries(trine_splatting PRIVATE nlohmann_json::nlohmann_json)

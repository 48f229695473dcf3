# The shared library that users link as Trine::physics, Trine::splatting or Trine::plasma, and what is installed.

include(CMakePackageConfigHelpers)

add_library(trine_shared SHARED
    $<TARGET_OBJECTS:trine_physics> $<TARGET_OBJECTS:trine_compute> $<TARGET_OBJECTS:trine_foundation>)
add_library(Trine::physics ALIAS trine_shared)
set_target_properties(trine_shared PROPERTIES
    OUTPUT_NAME trine EXPORT_NAME physics LINKER_LANGUAGE CXX
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(trine_shared PUBLIC Eigen3::Eigen PRIVATE trine_physics)
target_link_options(trine_shared PRIVATE LINKER:--exclude-libs,ALL)  # a program's own CUDA runtime stays apart from ours
target_compile_features(trine_shared INTERFACE cxx_std_20)
foreach(folder foundation compute physics)
    target_include_directories(trine_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>)
endforeach()

# It is the same library, so that robots, splats and plasma share devices and errors.
set(exported trine_shared)
set(public_headers foundation/include/ compute/include/ physics/include/)
if(TRINE_SPLATTING)
    target_sources(trine_shared PRIVATE $<TARGET_OBJECTS:trine_splatting> $<TARGET_OBJECTS:trine_scene>)
    target_link_libraries(trine_shared PRIVATE trine_scene)
    add_library(trine_shared_splatting INTERFACE)
    add_library(Trine::splatting ALIAS trine_shared_splatting)
    set_target_properties(trine_shared_splatting PROPERTIES EXPORT_NAME splatting)
    target_link_libraries(trine_shared_splatting INTERFACE trine_shared)
    foreach(folder splatting engine)
        target_include_directories(trine_shared_splatting INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}/include>)
    endforeach()
    list(APPEND exported trine_shared_splatting)
    list(APPEND public_headers splatting/include/ engine/include/)
endif()
if(TRINE_PLASMA)
    target_sources(trine_shared PRIVATE $<TARGET_OBJECTS:trine_particles>)
    target_link_libraries(trine_shared PRIVATE trine_particles)
    add_library(trine_shared_plasma INTERFACE)
    add_library(Trine::plasma ALIAS trine_shared_plasma)
    set_target_properties(trine_shared_plasma PROPERTIES EXPORT_NAME plasma)
    target_link_libraries(trine_shared_plasma INTERFACE trine_shared)
    target_include_directories(trine_shared_plasma INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/particles/include>)
    list(APPEND exported trine_shared_plasma)
    list(APPEND public_headers particles/include/)
endif()

if(SKBUILD)  # a wheel has its own layout
    return()
endif()

# Always lib/, because the code finds its MuJoCo there.
install(TARGETS ${exported} EXPORT Trine LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES ${TRINE_MUJOCO_COPY} DESTINATION lib/trine)
install(FILES LICENSE DESTINATION share/trine)
install(DIRECTORY ${public_headers} DESTINATION include)
install(EXPORT Trine NAMESPACE Trine:: FILE TrineTargets.cmake DESTINATION lib/cmake/Trine)
write_basic_package_version_file(TrineConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/TrineConfig.cmake ${PROJECT_BINARY_DIR}/TrineConfigVersion.cmake DESTINATION lib/cmake/Trine)
if(TRINE_PROGRAMS)
    install(DIRECTORY assets docs DESTINATION share/trine)
endif()

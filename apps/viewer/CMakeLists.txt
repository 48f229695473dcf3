# The viewer. Only GLFW's header is needed here: its library is loaded when a window opens.
find_path(GLFW_INCLUDE_DIR GLFW/glfw3.h)
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui)
find_library(IMGUI_LIBRARY imgui)
find_library(STB_LIBRARY NAMES libstb.a stb)  # Debian's Dear ImGui leaves it out
if(NOT (GLFW_INCLUDE_DIR AND IMGUI_INCLUDE_DIR AND IMGUI_LIBRARY))
    message(NOTICE "GLFW or Dear ImGui was not found: building without the viewer")
    return()
endif()

add_library(trine_viewer STATIC)
trine_unit(trine_viewer viewer COLD .)
trine_unit(trine_viewer display COLD display ui)
target_include_directories(trine_viewer PUBLIC ${apps_root} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(trine_viewer SYSTEM PUBLIC ${VOLK_INCLUDE_DIR} ${GLFW_INCLUDE_DIR} ${IMGUI_INCLUDE_DIR})
target_compile_definitions(trine_viewer INTERFACE TRINE_VIEWER)
target_link_libraries(trine_viewer
    PUBLIC trine_engine ${IMGUI_LIBRARY} $<$<BOOL:${STB_LIBRARY}>:${STB_LIBRARY}> PRIVATE  ${CMAKE_DL_LIBS})

foreach(shader compositor.vert compositor.frag)
    add_custom_command(OUTPUT ${shader}.inc
        COMMAND ${GLSLC} -Werror -mfmt=num ${CMAKE_CURRENT_SOURCE_DIR}/display/${shader} -o ${shader}.inc
        DEPENDS display/${shader} VERBATIM)
    target_sources(trine_viewer PRIVATE ${shader}.inc)
endforeach()

# The panels of every kind that has some, as one translation unit. They alone see both the viewer and the kinds.
foreach(kind ${kinds})
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/engine/${kind}/viewer)
        list(APPEND panels ${PROJECT_SOURCE_DIR}/engine/${kind}/viewer/*.cpp)
        list(APPEND registrations "TRINE_VIEWER_KIND(${kind})")
    endif()
endforeach()
set(registrations "${registrations}" PARENT_SCOPE)
add_library(trine_viewer_kinds STATIC)
trine_unit(trine_viewer_kinds panels COLD ${panels})
target_link_libraries(trine_viewer_kinds PUBLIC trine_viewer trine_kinds PRIVATE MuJoCo::headers)

# Finds MuJoCo's headers and shared library under MuJoCo_ROOT, in a Python wheel, or on the system.
#
#   MuJoCo::headers   for code that loads the library itself
#   MuJoCo::mujoco    for tests and benchmarks, which link it
#   MuJoCo_LIBRARY    the library's path

file(GLOB wheels
    ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/mujoco
    $ENV{VIRTUAL_ENV}/lib/python3*/site-packages/mujoco)
find_path(MuJoCo_INCLUDE_DIR mujoco/mujoco.h HINTS ${wheels} PATH_SUFFIXES include)
find_library(MuJoCo_LIBRARY libmujoco.so.${MuJoCo_FIND_VERSION} HINTS ${wheels})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MuJoCo
    REQUIRED_VARS MuJoCo_LIBRARY MuJoCo_INCLUDE_DIR
    REASON_FAILURE_MESSAGE "run ./dev build, or set MuJoCo_ROOT to a copy of MuJoCo ${MuJoCo_FIND_VERSION}")

if(MuJoCo_FOUND AND NOT TARGET MuJoCo::headers)
    add_library(MuJoCo::headers INTERFACE IMPORTED GLOBAL)
    target_include_directories(MuJoCo::headers INTERFACE ${MuJoCo_INCLUDE_DIR})
    # Under ASan this header expects a MuJoCo that was built with it, by Clang.
    target_compile_definitions(MuJoCo::headers INTERFACE $<$<BOOL:${TRINE_SANITIZE}>:MUJOCO_INCLUDE_MJSAN_H_>)
    add_library(MuJoCo::mujoco SHARED IMPORTED GLOBAL)
    set_target_properties(MuJoCo::mujoco PROPERTIES IMPORTED_LOCATION ${MuJoCo_LIBRARY})
    target_link_libraries(MuJoCo::mujoco INTERFACE MuJoCo::headers)
endif()

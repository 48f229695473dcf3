# Finds MuJoCo's headers and shared library under MuJoCo_ROOT, in a Python wheel, or on the system.
# Failing those, it has pip download that version's wheel.
#
#   MuJoCo::headers   for code that loads the library itself
#   MuJoCo::mujoco    for tests and benchmarks, which link it
#   MuJoCo_LIBRARY    the library's path

file(GLOB wheels
    ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/mujoco
    $ENV{VIRTUAL_ENV}/lib/python3*/site-packages/mujoco)
find_library(MuJoCo_LIBRARY libmujoco.so.${MuJoCo_FIND_VERSION} HINTS ${wheels})

if(NOT MuJoCo_LIBRARY)
    set(folder ${PROJECT_BINARY_DIR}/mujoco-wheel)
    find_program(MuJoCo_PYTHON python3)
    message(STATUS "Downloading MuJoCo ${MuJoCo_FIND_VERSION}")
    execute_process(COMMAND ${MuJoCo_PYTHON} -m pip install --quiet --no-deps --only-binary :all: --upgrade
                            --target ${folder} mujoco==${MuJoCo_FIND_VERSION})
    find_library(MuJoCo_LIBRARY libmujoco.so.${MuJoCo_FIND_VERSION} HINTS ${folder}/mujoco)
endif()

# Only beside the library, because the system may hold another version's headers.
get_filename_component(folder "${MuJoCo_LIBRARY}" DIRECTORY)
find_path(MuJoCo_INCLUDE_DIR mujoco/mujoco.h PATHS ${folder} ${folder}/.. ${folder}/../.. PATH_SUFFIXES include
    NO_DEFAULT_PATH)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MuJoCo
    REQUIRED_VARS MuJoCo_LIBRARY MuJoCo_INCLUDE_DIR
    REASON_FAILURE_MESSAGE "install pip, or set MuJoCo_ROOT to a copy of MuJoCo ${MuJoCo_FIND_VERSION}")

if(MuJoCo_FOUND AND NOT TARGET MuJoCo::headers)
    add_library(MuJoCo::headers INTERFACE IMPORTED GLOBAL)
    target_include_directories(MuJoCo::headers INTERFACE ${MuJoCo_INCLUDE_DIR})
    # Under ASan this header expects a MuJoCo that was built with it, by Clang.
    target_compile_definitions(MuJoCo::headers INTERFACE $<$<BOOL:${TRINE_SANITIZE}>:MUJOCO_INCLUDE_MJSAN_H_>)
    add_library(MuJoCo::mujoco SHARED IMPORTED GLOBAL)
    set_target_properties(MuJoCo::mujoco PROPERTIES IMPORTED_LOCATION ${MuJoCo_LIBRARY})
    target_link_libraries(MuJoCo::mujoco INTERFACE MuJoCo::headers)
endif()

# The wheel. Its folders are those of an installed Trine, so the program and the module share one MuJoCo:
#
#   trine/bin/trine
#   trine/lib/_core.*.so    and its stub, _core.pyi
#   trine/lib/trine/        MuJoCo, the plug-in for MPI, and the libraries that a bare Linux lacks
#   trine/share/trine/      the viewer's examples

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Its own domain keeps our exception translator and types apart from those of other nanobind modules.
# From Python 3.12 on, pip builds it for the stable ABI.
nanobind_add_module(trine_python NB_DOMAIN trine NB_SUPPRESS_WARNINGS STABLE_ABI)
trine_licence(nanobind ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/*)
trine_unit(trine_python python core)
foreach(library nanobind-static nanobind-static-abi3)
    if(TARGET ${library})
        target_compile_options(${library} PRIVATE -w)  # our warnings are for our code
    endif()
endforeach()
target_include_directories(trine_python PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(trine_python PRIVATE TRINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(trine_python PRIVATE trine_particles trine_scene)
# PyTorch and JAX bring CUDA runtimes of their own, which must not meet ours.
target_link_options(trine_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(trine_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/trine)

# The stub is generated from the built module. pyproject.toml's mypy_path names this folder.
set(stub ${CMAKE_CURRENT_BINARY_DIR}/stubs/trine/lib/_core.pyi)
if(NOT TRINE_SANITIZE)  # Python cannot import a module that needs ASan
    add_custom_command(TARGET trine_python POST_BUILD BYPRODUCTS ${stub}
        COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen -q -i $<TARGET_FILE_DIR:trine_python> -m _core -o ${stub} VERBATIM)
endif()

if(NOT SKBUILD)
    return()
endif()

# RPATH, unlike RUNPATH, also serves the libraries that those libraries need.
target_link_options(trine_python PRIVATE LINKER:--disable-new-dtags)
target_link_options(trine PRIVATE LINKER:--disable-new-dtags)
set_target_properties(trine PROPERTIES INSTALL_RPATH $ORIGIN/../lib/trine)

install(TARGETS trine_python DESTINATION trine/lib)
install(FILES ${stub} DESTINATION trine/lib)
install(TARGETS trine DESTINATION trine/bin)
install(FILES ${TRINE_MUJOCO_COPY} DESTINATION trine/lib/trine)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/assets DESTINATION trine/share/trine FILES_MATCHING REGEX "\\.(xml|toml|csv|spz)$")
if(TARGET trine-mpi)  # MPI itself stays outside, since it must be the launcher's
    install(TARGETS trine-mpi DESTINATION trine/lib/trine)
endif()
install(CODE "set(program $<TARGET_FILE:trine>)\nset(module $<TARGET_FILE:trine_python>)")
install(CODE "set(copy_licences ${PROJECT_SOURCE_DIR}/cmake/copy_licences ${PROJECT_BINARY_DIR} ${SKBUILD_METADATA_DIR}/licenses)")
install(SCRIPT BundleLibraries.cmake)

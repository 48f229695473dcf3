# Compilers, flags and the shape of a Trine library.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

if(TRINE_CUDA)
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
    if(CMAKE_CUDA_COMPILER)
        if(NOT DEFINED ENV{CUDAARCHS})
            set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPUs to compile for; the PTX serves newer ones")
        endif()
        enable_language(CUDA)
        find_package(CUDAToolkit 12 REQUIRED)
        set(CMAKE_CUDA_STANDARD 20)
        if(CMAKE_VERSION VERSION_LESS 3.25.2)  # these do not know nvcc's flag
            set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
            set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
        endif()
    else()
        message(NOTICE "nvcc was not found: building without the CUDA backend")
        set(TRINE_CUDA OFF)
    endif()
endif()

if(TRINE_VULKAN)
    find_program(GLSLC glslc)
    find_program(SPIRV_OPT spirv-opt)
    find_program(SPIRV_VAL spirv-val)
    find_path(VOLK_INCLUDE_DIR volk.h)
    if(NOT (GLSLC AND SPIRV_OPT AND SPIRV_VAL AND VOLK_INCLUDE_DIR))
        message(NOTICE "glslc, spirv-tools or volk was not found: building without the Vulkan backend")
        set(TRINE_VULKAN OFF)
    endif()
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
add_compile_options($<$<CONFIG:>:-O2>)  # kernels crawl without, and a project that fetches Trine may name no build type
add_link_options(LINKER:--as-needed)  # HDF5 names libraries for drivers that we do not use
if(TRINE_WERROR)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
if(TRINE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(TRINE_SANITIZE ONE_SIMD_WIDTH _GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

# trine_library(<name> <source>...) makes the internal, static trine_<name>.
#
# The target sees a private include root that links to its own folder alone, and inherits the roots
# of what it links. So an #include from a higher floor does not compile. Public headers are in <folder>/include/trine.
function(trine_library name)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set(root ${PROJECT_BINARY_DIR}/include/${folder})
    file(MAKE_DIRECTORY ${root})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
    add_library(trine_${name} STATIC ${ARGN})
    target_include_directories(trine_${name} PUBLIC ${root} ${CMAKE_CURRENT_SOURCE_DIR}/include)
endfunction()

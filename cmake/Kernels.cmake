# trine_kernel(<target> <name> <header> [LANES <n> | WARPS <n> | TEAMS_PER_BLOCK <n>] [REGISTERS <n>]
#              [HALF_WARPS] [INLINE_SPIRV] [SHORT_LOOPS] [DEFINE <definition>...])
#
# Compiles a header in the kernel dialect for every backend, and embeds the results in <target> as
# the kernel <name>. See docs/kernels.md.
#
#   LANES            lanes in a team on a GPU
#   WARPS            or warps in a team, however wide they are; by default one
#   TEAMS_PER_BLOCK  the most teams of one warp that share a block on a GPU
#   REGISTERS        the most registers that a CUDA thread may use
#   HALF_WARPS       CUDA gets a second build, with twice the teams of half a warp each, which a launch may ask for
#   INLINE_SPIRV     the SPIR-V is inlined, and its structs become scalars. NVIDIA's driver makes slower code of calls
#   SHORT_LOOPS      the kernel's loops make too few trips to pay for being vectorised on the CPU
#   DEFINE           preprocessor definitions, for building one header in several variants. ONE_SIMD_WIDTH builds
#                    for the baseline CPU alone, which saves time where speed on the CPU does not matter

# Reassociation lets sums vectorise. Infinities and NaNs keep their meaning.
set(TRINE_CPU_MATH -fno-math-errno -fno-trapping-math -fno-signed-zeros -fassociative-math -ffp-contract=fast)
# Division and square root to two units in the last place, which is all that Vulkan promises.
set(TRINE_CUDA_MATH --ftz=true --prec-div=false --prec-sqrt=false)

function(trine_kernel target name header)
    cmake_parse_arguments(PARSE_ARGV 3 kernel "HALF_WARPS;INLINE_SPIRV;SHORT_LOOPS" "LANES;WARPS;TEAMS_PER_BLOCK;REGISTERS" "DEFINE")
    if(kernel_TEAMS_PER_BLOCK AND (kernel_LANES OR kernel_WARPS))
        message(FATAL_ERROR "${name}: TEAMS_PER_BLOCK is for teams of one warp, so it takes neither LANES nor WARPS")
    endif()
    if(NOT kernel_LANES)
        set(kernel_LANES 0)
    endif()
    if(NOT kernel_WARPS)
        set(kernel_WARPS 1)
    endif()
    if(kernel_TEAMS_PER_BLOCK)
        list(APPEND kernel_DEFINE MAX_TEAMS_PER_BLOCK=${kernel_TEAMS_PER_BLOCK})
    else()
        set(kernel_TEAMS_PER_BLOCK 1)
    endif()
    if(NOT name MATCHES "^test_")
        set_property(GLOBAL APPEND PROPERTY TRINE_KERNELS ${name})
    endif()
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name})
    file(RELATIVE_PATH header ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${header})
    set(definitions KERNEL_NAME=${name} TEAM_SIZE=${kernel_LANES} TEAM_WARPS=${kernel_WARPS} ${kernel_DEFINE})
    set(source "#include \"compute/dialect/begin.h\"
#include \"${header}\"
#include \"compute/dialect/end.h\"
")

    set(cpu_options ${TRINE_CPU_MATH})
    if(kernel_SHORT_LOOPS)
        list(APPEND cpu_options -fno-tree-vectorize -ftree-slp-vectorize)
    endif()
    file(CONFIGURE OUTPUT ${stem}.cpp CONTENT "${source}")
    set_source_files_properties(${stem}.cpp PROPERTIES
        COMPILE_DEFINITIONS "${definitions}" COMPILE_OPTIONS "${cpu_options}")
    configure_file(${PROJECT_SOURCE_DIR}/cmake/kernel_image.cpp.in ${stem}_image.cpp)
    target_sources(${target} PRIVATE ${stem}.cpp ${stem}_image.cpp)

    if(TRINE_CUDA)
        set(options -lineinfo ${TRINE_CUDA_MATH})
        if(kernel_REGISTERS)
            list(APPEND definitions MAX_REGISTERS=${kernel_REGISTERS})
        endif()
        file(CONFIGURE OUTPUT ${stem}.cu CONTENT "${source}")
        set_source_files_properties(${stem}.cu PROPERTIES
            COMPILE_DEFINITIONS "${definitions}" COMPILE_OPTIONS "${options}")
        target_sources(${target} PRIVATE ${stem}.cu)
        if(kernel_HALF_WARPS)
            math(EXPR teams "2 * ${kernel_TEAMS_PER_BLOCK}")
            set(halves ${definitions} HALF_WARPS)
            list(TRANSFORM halves REPLACE "^KERNEL_NAME=.*" KERNEL_NAME=${name}_halves)
            list(TRANSFORM halves REPLACE "^MAX_TEAMS_PER_BLOCK=.*" MAX_TEAMS_PER_BLOCK=${teams})
            file(CONFIGURE OUTPUT ${stem}_halves.cu CONTENT "${source}")
            set_source_files_properties(${stem}_halves.cu PROPERTIES
                COMPILE_DEFINITIONS "${halves}" COMPILE_OPTIONS "${options}")
            target_sources(${target} PRIVATE ${stem}_halves.cu)
        endif()
    endif()

    if(TRINE_VULKAN)
        file(CONFIGURE OUTPUT ${stem}.comp CONTENT "${source}")
        list(TRANSFORM definitions PREPEND -D)
        # No -O: older glslc miscompiles with it, and drivers optimise anyway. Dead code must go,
        # because unused shared arrays count against the device's limit.
        set(passes --eliminate-dead-functions)
        if(kernel_INLINE_SPIRV)
            set(passes --merge-return --inline-entry-points-exhaustive ${passes} --private-to-local
                --scalar-replacement=100 --ssa-rewrite)
        endif()
        add_custom_command(OUTPUT ${stem}.spv.inc
            COMMAND ${GLSLC} -std=460 --target-env=vulkan1.2 -Werror -I${PROJECT_SOURCE_DIR} ${definitions}
                    -MD -MF ${stem}.d -MT ${stem}.spv.inc ${stem}.comp -o ${stem}.spv
            COMMAND ${SPIRV_OPT} --scalar-block-layout ${passes}
                    --eliminate-dead-code-aggressive ${stem}.spv -o ${stem}.spv
            COMMAND ${SPIRV_VAL} --scalar-block-layout --target-env vulkan1.2 ${stem}.spv
            COMMAND ${CMAKE_COMMAND} -DFILE=${stem}.spv -P ${PROJECT_SOURCE_DIR}/cmake/EmbedWords.cmake
            DEPENDS ${stem}.comp DEPFILE ${stem}.d COMMENT "Building SPIR-V for ${name}" VERBATIM)
        target_sources(${target} PRIVATE ${stem}.spv.inc)
    endif()
endfunction()

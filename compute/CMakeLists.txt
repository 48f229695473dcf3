find_package(OpenMP REQUIRED COMPONENTS CXX)

trine_library(compute)
trine_unit(trine_compute compute . cpu)
target_link_libraries(trine_compute PUBLIC trine_foundation PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

trine_kernel(trine_compute count_digits kernels/count_digits.h WARPS 8 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_compute sort_pass kernels/sort_pass.h WARPS 8 REGISTERS 128 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_compute clear kernels/clear.h LANES 256 DEFINE ONE_SIMD_WIDTH)
trine_kernel(trine_compute scan kernels/scan.h LANES 256 DEFINE ONE_SIMD_WIDTH)

if(TRINE_CUDA)
    trine_unit(trine_compute cuda cuda)
    list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
    target_compile_definitions(trine_compute PRIVATE TRINE_CUDA "TRINE_CUDA_ARCHITECTURES=\"${architectures}\"")
    target_link_libraries(trine_compute PRIVATE CUDA::cudart_static)
    set(toolkit ${CUDAToolkit_BIN_DIR}/..)
    trine_licence(cuda ${toolkit}/EULA.txt ${toolkit}/dist-info/nvidia_cuda_runtime-*/licenses/*
        /usr/share/doc/cuda-cudart-[0-9]*/copyright /usr/share/doc/nvidia-cuda-dev/copyright)
endif()

if(TRINE_VULKAN)
    trine_unit(trine_compute vulkan vulkan)
    target_compile_definitions(trine_compute PRIVATE TRINE_VULKAN)
    target_include_directories(trine_compute SYSTEM PRIVATE ${VOLK_INCLUDE_DIR})
endif()

if(TRINE_PROGRAMS)
    trine_unit(trine_compute launch COLD mpi/launch.cpp)
endif()
if(TRINE_PROGRAMS AND TRINE_MPI)
    find_package(MPI COMPONENTS C)
    if(MPI_C_FOUND)
        # The trine command loads it from lib/trine/ beside its own bin/, and only when it has been started as a rank.
        add_library(trine-mpi MODULE mpi/mpi_ranks.cpp)
        set_target_properties(trine-mpi PROPERTIES
            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/trine INSTALL_RPATH_USE_LINK_PATH ON)
        target_include_directories(trine-mpi PRIVATE $<TARGET_PROPERTY:trine_compute,INTERFACE_INCLUDE_DIRECTORIES>)
        target_compile_definitions(trine-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
        target_link_libraries(trine-mpi PRIVATE MPI::MPI_C)
    else()
        message(NOTICE "MPI was not found: a run cannot be spread over ranks")
    endif()
endif()

# A user's project. It finds an installed Trine, or fetches it from TRINE_URL, and links a MuJoCo of its own.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

if(TRINE_URL)
    include(FetchContent)
    FetchContent_Declare(Trine GIT_REPOSITORY ${TRINE_URL} GIT_TAG ${TRINE_TAG})
    FetchContent_MakeAvailable(Trine)
else()
    find_package(Trine 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_include_directories(consumer SYSTEM PRIVATE ${OWN_MUJOCO_INCLUDE})
target_link_libraries(consumer PRIVATE Trine::physics ${OWN_MUJOCO_LIBRARY})

add_executable(painter painter.cpp)
target_link_libraries(painter PRIVATE Trine::splatting)

add_executable(ringer ringer.cpp)
target_link_libraries(ringer PRIVATE Trine::plasma)

foreach(program consumer painter ringer)
    target_compile_options(${program} PRIVATE -march=native -Wall -Wextra -Wno-missing-field-initializers -Werror)
endforeach()

trine_library(splatting checks.cpp)
target_link_libraries(trine_splatting PUBLIC trine_compute Eigen3::Eigen)

include(formats/Formats.cmake)
include(cameras/Cameras.cmake)
include(render/Render.cmake)
include(generators/Generators.cmake)
include(budget/Budget.cmake)
include(surfaces/Surfaces.cmake)

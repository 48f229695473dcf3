# find_package(Trine) gives Trine::physics, and Trine::splatting if it was built.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/TrineTargets.cmake)

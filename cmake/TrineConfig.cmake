# find_package(Trine) gives Trine::physics, and Trine::splatting and Trine::plasma if they were built.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/TrineTargets.cmake)

# What CTest runs side by side: each layer's C++ tests on each backend, and each file of Python tests.

# gtest_suite(<name> <layer> <filter> [<variable>=<value>...])
function(gtest_suite name layer filter)
    add_test(NAME ${name} COMMAND trine-tests-${layer} --gtest_brief=1 --gtest_filter=${filter}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "TRINE_VULKAN_VALIDATION=1;${ARGN}" SKIP_RETURN_CODE 77 COST 100)
endfunction()

set(not_on_the_cpu */cuda:*/vulkan)
if(TRINE_SANITIZE)  # these long runs reach no code that the short ones miss
    string(APPEND not_on_the_cpu :Theory.*:Itg.*:*ChargeInTheBenchmark*:Robots.RandomControls*:MujocoRows.*
        :TrainingOnTheCpu.*:Training.Learns*:*EnclosesItsVolume:Aligning.*:SdfGeoms.ARingIs*:SdfGeoms.ABall*:SdfGeoms.ARange*
        :Beams.ADrifting*:Beams.ABunchInAVacuum*:Beams.ASheet*:Drives.TheFoil*:Drives.ABeam*:Drives.TheDiode*
        :CoulombCollisions.T*:GasCollisions.Ions*:Ionisation.ALaser*
        :Cherenkov.TheSpread*:Cherenkov.ALong*)
endif()
foreach(layer compute physics splatting particles engine)
    gtest_suite(${layer}/cpu ${layer} -${not_on_the_cpu})
    if(NOT TRINE_SANITIZE)
        gtest_suite(${layer}/vulkan ${layer} */vulkan)
        gtest_suite(${layer}/cuda ${layer} */cuda)
    endif()
endforeach()

if(NOT TRINE_SANITIZE)
    foreach(bits 128 512)  # lavapipe's other subgroup sizes
        gtest_suite(compute/vulkan${bits} compute Sort.*/vulkan:Scans.*/vulkan LP_NATIVE_VECTOR_WIDTH=${bits})
        gtest_suite(splatting/vulkan${bits} splatting Render.*/vulkan LP_NATIVE_VECTOR_WIDTH=${bits})
    endforeach()
    # A small Intel GPU's limits. Then two warps in each subgroup, as where those have 64 lanes.
    set(small TRINE_VULKAN_SMALL=1)
    set(halves TRINE_VULKAN_HALF_SUBGROUPS=1)
    foreach(gpu small halves)
        gtest_suite(compute/${gpu} compute Dialect.*/vulkan:Sort.*/vulkan:Scans.*/vulkan ${${gpu}})
        gtest_suite(physics/${gpu} physics Batch.*Cpu*/vulkan ${${gpu}})
        gtest_suite(splatting/${gpu} splatting Render.Harmonics*/vulkan:Render.Depths*/vulkan:Gradients.*/vulkan ${${gpu}})
        gtest_suite(particles/${gpu} particles Float32Plasma.*/vulkan:Gyro.AgreesWith*/vulkan ${${gpu}})
    endforeach()
endif()

if(NOT TARGET trine)
    return()
endif()
gtest_suite(kinds kinds *)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

# pytest_suites(<pattern> [<option>...]) makes a suite of each file that matches.
function(pytest_suites pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
    foreach(file IN LISTS files)
        add_test(NAME ${file} COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider tests/${file} ${ARGN}
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${file} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
    endforeach()
endfunction()

pytest_suites(apps/test_*.py --trine=$<TARGET_FILE:trine>)
if(NOT TRINE_SANITIZE)
    pytest_suites(package/test_*.py)
    set_tests_properties(package/test_cmake.py PROPERTIES COST 1000)  # it builds the library again, so it starts first
endif()

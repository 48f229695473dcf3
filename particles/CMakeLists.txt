trine_library(particles api/plasma.cpp)
target_link_libraries(trine_particles PUBLIC trine_compute)

include(deck/Deck.cmake)
include(pic/Pic.cmake)
include(tokamak/Tokamak.cmake)
include(gyro/Gyro.cmake)

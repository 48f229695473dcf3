find_package(muparser 2.3 REQUIRED)

target_sources(trine_particles PRIVATE
    deck/constants.cpp
    deck/deck.cpp
    deck/fields.cpp
    deck/formula.cpp
    deck/grid.cpp
    deck/method.cpp
    deck/output.cpp
    deck/section.cpp
    deck/species.cpp
    deck/time.cpp)
target_link_libraries(trine_particles PRIVATE muparser::muparser)

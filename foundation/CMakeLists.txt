find_package(fmt REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)

trine_library(foundation)
trine_unit(trine_foundation foundation . text)
target_link_libraries(trine_foundation PUBLIC fmt::fmt PRIVATE ${CMAKE_DL_LIBS})

# toml++ is compiled once, here, so that programs need no library of it.
get_target_property(toml_headers tomlplusplus::tomlplusplus INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(trine_foundation SYSTEM PUBLIC ${toml_headers})
target_compile_definitions(trine_foundation PUBLIC TOML_HEADER_ONLY=0 PRIVATE TOML_IMPLEMENTATION)

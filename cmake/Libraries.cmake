# The shape of a Trine library.

# trine_library(<name>) makes the internal, static trine_<name>.
#
# The target sees a private include root that links to its own folder alone, and inherits the roots
# of what it links. So an #include from a higher layer does not compile. Public headers are in <folder>/include/trine.
function(trine_library name)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    set(root ${PROJECT_BINARY_DIR}/include/${folder})
    file(MAKE_DIRECTORY ${root})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
    add_library(trine_${name} STATIC)
    target_include_directories(trine_${name} PUBLIC ${root} ${CMAKE_CURRENT_SOURCE_DIR}/include)
endfunction()

# trine_unit(<target> <name> [COLD] <folder or file>...)
#
# Compiles the folders' .cpp files as one translation unit (a unity build), so that Eigen, fmt and nlohmann/json are
# parsed and instantiated once for all of them. File-local names must therefore differ within a unit.
#
#   COLD  the code has no hot loops, so it is compiled with -O1
function(trine_unit target name)
    cmake_parse_arguments(PARSE_ARGV 2 unit "COLD" "" "")
    set(patterns ${unit_UNPARSED_ARGUMENTS})
    list(TRANSFORM patterns APPEND /*.cpp REGEX "^\\.$|^[^.]+$")
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
    list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
    list(JOIN sources "" includes)

    set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")
    target_sources(${target} PRIVATE ${unit})
    # GCC takes an included source for a header, whose classes should have no members of file-local types.
    set(options $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    # The fuzzers link their own builds of some of a unit's functions, so callers must not assume which registers those use.
    list(APPEND options $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-ra>)
    if(TRINE_SANITIZE)  # -O1 takes half as long again to compile with the sanitizers' checks
        list(APPEND options -Og)
    elseif(unit_COLD)
        list(APPEND options $<$<NOT:$<CONFIG:Debug>>:-O1>)
    endif()
    set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# Runs at install time. Copies every library that `program` and `module` need, but the C and C++ runtimes, and their licences.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} MODULES ${module} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")
foreach(library IN LISTS libraries)
    # A wheel holds no links.
    get_filename_component(soname ${library} NAME)
    file(REAL_PATH ${library} contents)
    file(INSTALL ${contents} DESTINATION ${CMAKE_INSTALL_PREFIX}/trine/lib/trine RENAME ${soname})
endforeach()
execute_process(COMMAND ${copy_licences} ${libraries} COMMAND_ERROR_IS_FATAL ANY)

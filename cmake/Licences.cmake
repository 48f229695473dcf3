# trine_licence(<name> <pattern>...) puts a licence that no Debian package holds into the build's licenses/<name>/.
# copy_licences takes it from there into a bundle or a wheel.
function(trine_licence name)
    file(GLOB files ${ARGN})
    if(NOT files)
        message(NOTICE "The licence of ${name} was not found: add it before you publish a bundle or a wheel")
    endif()
    file(COPY ${files} DESTINATION ${PROJECT_BINARY_DIR}/licenses/${name} FOLLOW_SYMLINK_CHAIN)
endfunction()

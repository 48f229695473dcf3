# Runs first when pip builds Trine. Finds the MuJoCo that pip fetched, and names at once what the system lacks.

if(NOT MuJoCo_ROOT)
    execute_process(
        COMMAND ${Python_EXECUTABLE} -c "from importlib.util import find_spec; print(find_spec('mujoco').origin)"
        OUTPUT_VARIABLE mujoco_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    get_filename_component(MuJoCo_ROOT "${mujoco_package}" DIRECTORY)
endif()

function(require_headers)
    set(missing "")
    while(ARGN)
        list(POP_FRONT ARGN header package)
        unset(found)
        find_path(found ${header} PATH_SUFFIXES eigen3 hdf5/serial NO_CACHE)
        if(NOT found)
            string(APPEND missing " ${package}")
        endif()
    endwhile()
    if(missing)
        message(FATAL_ERROR "Trine needs libraries that this system lacks. On Debian or Ubuntu, run:\n"
            "  sudo apt-get install${missing}\nIf they are somewhere unusual, name it in CMAKE_PREFIX_PATH.")
    endif()
endfunction()

require_headers(
    assimp/Importer.hpp libassimp-dev
    CLI/CLI.hpp libcli11-dev
    Eigen/Core libeigen3-dev
    fmt/format.h libfmt-dev
    hdf5.h libhdf5-dev
    minizip/unzip.h libminizip-dev
    muParser.h libmuparser-dev
    nanoflann.hpp libnanoflann-dev
    nlohmann/json.hpp nlohmann-json3-dev
    png.h libpng-dev
    stb/stb_truetype.h libstb-dev
    tinyxml2.h libtinyxml2-dev
    toml++/toml.h libtomlplusplus-dev
    turbojpeg.h libturbojpeg0-dev
    webp/decode.h libwebp-dev
    zlib.h zlib1g-dev
    zstd.h libzstd-dev)

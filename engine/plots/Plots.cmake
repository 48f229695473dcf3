# Plots carry their font, Roboto, so that the program draws the same text wherever it is copied.
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(TRINE_FONT Roboto-Regular.ttf PATHS /usr/share/fonts /usr/local/share/fonts
    PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF google-roboto roboto TTF DOC "The TrueType font of plots")
if(NOT TRINE_FONT)
    message(FATAL_ERROR "Plots need Roboto-Regular.ttf: install fonts-roboto-unhinted, or name the file in TRINE_FONT")
endif()
file(READ ${TRINE_FONT} font HEX)
string(REGEX REPLACE "(..)" "0x\\1,\n" font "${font}")
file(CONFIGURE OUTPUT plots/font.inc CONTENT "${font}")

trine_unit(trine_engine plots plots)
target_include_directories(trine_engine SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/plots)

# Script: writes FILE's little-endian 32-bit words to FILE.inc, as the body of a C array.
file(READ ${FILE} bytes HEX)
string(REGEX REPLACE "(..)(..)(..)(..)" "0x\\4\\3\\2\\1,\n" words "${bytes}")
file(WRITE ${FILE}.inc "${words}")

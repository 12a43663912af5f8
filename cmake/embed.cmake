# Script mode: writes the file INPUT to OUTPUT as a C string named SYMBOL.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${bytes} 0};\n")

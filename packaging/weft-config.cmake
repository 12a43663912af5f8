# find_package(weft) gives the library weft::weft, the program weft::program, and weft_embed().
include(CMakeFindDependencyMacro)
find_dependency(PkgConfig)
pkg_check_modules(jansson REQUIRED QUIET IMPORTED_TARGET jansson)

include("${CMAKE_CURRENT_LIST_DIR}/weft-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/weft_embed.cmake")

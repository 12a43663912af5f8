pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3>=3.38)
pkg_check_modules(gsl REQUIRED IMPORTED_TARGET gsl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/bench/baseline/[^/]*$")
add_library(weft_bench STATIC ${sources})
target_link_libraries(weft_bench PUBLIC weft_parity PkgConfig::sqlite3 PkgConfig::gsl PRIVATE PkgConfig::libuv PkgConfig::xxhash)

file(GLOB texts CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/schema/history/*.sql"
     suite/*.json suite/*.cl suite/*.in history/*.css)
weft_embed(weft_bench ${texts})

pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo>=1.16)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_plot STATIC ${sources})
target_include_directories(weft_plot PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(weft_plot PUBLIC weft_base PkgConfig::cairo)

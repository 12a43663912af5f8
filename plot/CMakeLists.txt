pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo>=1.16)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_plot STATIC ${sources})
target_include_directories(weft_plot PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/engine"
                           PRIVATE ${HDF5_INCLUDE_DIRS})
target_link_libraries(weft_plot PUBLIC weft_engine PkgConfig::cairo PRIVATE ${HDF5_C_LIBRARIES})

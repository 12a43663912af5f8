file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_stages STATIC ${sources})
target_include_directories(weft_stages PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE ${HDF5_INCLUDE_DIRS})
target_link_libraries(weft_stages PUBLIC weft_engine PRIVATE ${HDF5_C_LIBRARIES})

file(GLOB bodies CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels_cl/*/*.cl")
list(FILTER bodies EXCLUDE REGEX "^kernels_cl/engine/")
weft_embed(weft_stages ${bodies})

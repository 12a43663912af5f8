file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_engine STATIC ${sources})
set_target_properties(weft_engine PROPERTIES OUTPUT_NAME weft)
target_include_directories(weft_engine PUBLIC include PRIVATE . ${HDF5_INCLUDE_DIRS})
target_link_libraries(
  weft_engine
  PUBLIC PkgConfig::jansson m
  PRIVATE OpenCL::OpenCL PkgConfig::libuv PkgConfig::xxhash ${HDF5_C_LIBRARIES})

file(GLOB bodies CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels_cl/engine/*.cl")
weft_embed(weft_engine ${bodies})

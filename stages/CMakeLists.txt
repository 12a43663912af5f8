pkg_check_modules(gsl REQUIRED IMPORTED_TARGET gsl)
pkg_check_modules(libxml2 REQUIRED IMPORTED_TARGET libxml-2.0)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_stages STATIC ${sources})
set_target_properties(weft_stages PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft_stages PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${PROJECT_SOURCE_DIR}/engine"
                                                                              ${HDF5_INCLUDE_DIRS})
target_link_libraries(weft_stages PUBLIC weft_engine PRIVATE OpenCL::OpenCL PkgConfig::gsl PkgConfig::libxml2
                                                             ${HDF5_C_LIBRARIES} ${CMAKE_DL_LIBS})

# VkFFT only writes kernels, and its 33,000 lines take minutes to optimise.
set_source_files_properties(fft/vkfft.c PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB bodies CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels_cl/*/*.cl")
list(FILTER bodies EXCLUDE REGEX "^kernels_cl/engine/")
weft_embed(weft_stages ${bodies})

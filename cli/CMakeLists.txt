file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_cli OBJECT ${sources})
target_link_libraries(weft_cli PUBLIC weft_bench weft_plot PRIVATE PkgConfig::xxhash)

# bin/weft, which is installed, links only if the program keeps to libweft's public interface.
add_executable(weft_program)
set_target_properties(weft_program PROPERTIES OUTPUT_NAME weft EXPORT_NAME program RUNTIME_OUTPUT_DIRECTORY
                                                                                   "${PROJECT_BINARY_DIR}/bin")
target_link_libraries(weft_program PRIVATE weft_cli weft::weft)
add_executable(weft::program ALIAS weft_program)

# The same with the library inside, so that a copy of it stays the build that it was.
add_executable(weft)
set_target_properties(weft PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(weft PRIVATE weft_cli weft_stages)
add_dependencies(weft weft_program)

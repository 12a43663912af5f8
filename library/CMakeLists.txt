# libweft.so: the engine and the built-in stages. It exports what the headers of engine/include/weft declare.
add_library(weft_shared SHARED $<TARGET_OBJECTS:weft_engine> $<TARGET_OBJECTS:weft_stages>)
add_library(weft::weft ALIAS weft_shared)
set_target_properties(
  weft_shared
  PROPERTIES OUTPUT_NAME weft
             EXPORT_NAME weft
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}
             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
             LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/libweft.map")
target_include_directories(weft_shared INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/include>")
target_link_libraries(weft_shared PUBLIC PkgConfig::jansson PRIVATE weft_stages)
# It is never unloaded, because it leaves a handler for the process's exit and callbacks with the OpenCL driver.
target_link_options(weft_shared PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libweft.map"
                    "LINKER:-z,nodelete" "LINKER:-Bsymbolic-functions")

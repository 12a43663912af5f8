cmake_minimum_required(VERSION 3.18)
project(weft VERSION 0.1.0 DESCRIPTION "Simulations as graphs of stages on any OpenCL device" LANGUAGES C)
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_compile_options(-Wall -Wextra)
if(NOT is_top_level)
  add_compile_options(-fno-fast-math) # whatever the outer project has: weft tests for NaN
endif()
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)

option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(WEFT_SANITIZE)
  add_compile_options(-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # Clang alone objects to NULL + 0, which is the end of an empty list.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
  add_compile_definitions(WEFT_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenCL REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libuv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include(cmake/weft_embed.cmake)

add_subdirectory(engine)
add_subdirectory(stages)
add_subdirectory(library)
add_subdirectory(parity)
add_subdirectory(bench)
add_subdirectory(plot)
add_subdirectory(cli)
add_subdirectory(packaging)

# A project that fetches weft gets neither these nor their names.
if(is_top_level)
  include(CTest)
  add_subdirectory(bench/baseline)
  add_subdirectory(examples/integrals)
  add_subdirectory(examples/library)
  add_subdirectory(tests)
endif()

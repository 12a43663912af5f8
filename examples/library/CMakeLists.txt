# A project of its own: copy this folder anywhere, then `cmake -B build && cmake --build build`.
cmake_minimum_required(VERSION 3.18)
project(weft_examples LANGUAGES C)

set(WEFT_GIT_URL "" CACHE STRING "Fetch and build weft from here, in place of using an installed one")
set(WEFT_GIT_TAG main CACHE STRING "The revision to fetch")
if(WEFT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_GIT_URL}" GIT_TAG "${WEFT_GIT_TAG}")
  FetchContent_MakeAvailable(weft)
elseif(NOT TARGET weft::weft)
  find_package(weft 0.1 REQUIRED)
endif()

foreach(name IN ITEMS smooth run_case own_stage)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE weft::weft m)
endforeach()
weft_embed(own_stage absorb.cl)

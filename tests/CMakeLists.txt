if(NOT BUILD_TESTING)
  return()
endif()
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Every test_*.c is one program and one test. The other C files are shared by all of them.
file(GLOB_RECURSE shared CONFIGURE_DEPENDS *.c)
set(programs ${shared})
list(FILTER programs INCLUDE REGEX "/test_[^/]*\\.c$")
list(FILTER shared EXCLUDE REGEX "/(test_[^/]*|faults|fuzz_inputs)\\.c$")

if(NOT WEFT_HAS_MPI)
  list(FILTER programs EXCLUDE REGEX "/test_mpirun\\.c$")
endif()

add_library(weft_testing STATIC ${shared})
target_include_directories(weft_testing PUBLIC . "${PROJECT_SOURCE_DIR}/engine" ${HDF5_INCLUDE_DIRS})
target_compile_definitions(
  weft_testing PUBLIC "WEFT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" "WEFT_PROGRAM=\"${PROJECT_BINARY_DIR}/weft\""
                      "WEFT_TEST_DIR=\"${CMAKE_CURRENT_BINARY_DIR}\"")
# The tests spend their time in kernels, and more in building themselves if they are optimised further.
target_compile_options(weft_testing PUBLIC -Og)
target_link_libraries(weft_testing PUBLIC weft_bench weft_plot weft_stages PkgConfig::cmocka)

# The programs test_failed_* are linked so that calls of these functions go to faults.c.
add_library(weft_faults OBJECT faults/faults.c)
target_link_libraries(weft_faults PUBLIC weft_testing)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults/faults.c)
file(READ faults/faults.c wrappers)
string(REGEX MATCHALL "\nWRAP[A-Z_]*\\([A-Za-z_]+" wrappers "${wrappers}")
list(TRANSFORM wrappers REPLACE ".*\\(" "LINKER:--wrap=")
target_link_options(weft_faults INTERFACE ${wrappers})

# Every build compiles the fuzzer's target. scripts/fuzz has clang link it.
add_library(weft_fuzzing OBJECT inputs/fuzz_inputs.c)
target_link_libraries(weft_fuzzing PUBLIC weft_testing)
if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_inputs)
  target_link_libraries(fuzz_inputs PRIVATE weft_fuzzing -fsanitize=fuzzer)
endif()

set(WEFT_TEST_CACHE "${CMAKE_CURRENT_BINARY_DIR}/cache" CACHE PATH "Where the tests keep compiled programs")
# A sanitizer's own exit status would be 1, which some tests expect of weft. The OpenCL compiler replaces
# the signal stack of its thread, which AddressSanitizer would then fail to release. The leak check crashes now and
# then on its guess of where a loaded library keeps its thread-local data.
set(asan_options "exitcode=99:allocator_may_return_null=1:use_sigaltstack=0:intercept_tls_get_addr=0")
set(environment
    "WEFT_VERIFY_PLANS=1"
    "WEFT_CACHE_DIR=${WEFT_TEST_CACHE}" "ASAN_OPTIONS=${asan_options}:quarantine_size_mb=32"
    "UBSAN_OPTIONS=exitcode=99:print_stacktrace=1"
    "LSAN_OPTIONS=print_suppressions=0:suppressions='${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp'")

foreach(source IN LISTS programs)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE weft_testing)
  if(name MATCHES "^test_failed_")
    target_link_libraries(${name} PRIVATE weft_faults)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endforeach()

# This one calls the program's main, and has its own in front of it.
target_link_libraries(test_failed_commands PRIVATE weft_cli $<TARGET_OBJECTS:weft_engine>)
target_link_options(test_failed_commands PRIVATE "LINKER:--wrap=main")

# CI does not repeat these under the sanitizers: others take the same code of the host's in less time.
set_tests_properties(
  test_bench test_channel_flows test_cosmo_waves test_failed_programs test_prefixes test_program_cache
  test_transport_beam test_transport_flights test_transport_torus PROPERTIES LABELS long)

# These two take the processes of mpirun in place of threads, whose programs are then in the cache.
if(WEFT_HAS_MPI AND NOT WEFT_SANITIZE)
  foreach(name IN ITEMS test_team test_random_ranks)
    add_test(NAME ${name}_mpi COMMAND mpirun --allow-run-as-root --oversubscribe -n 2 $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_mpi PROPERTIES ENVIRONMENT "${environment};WEFT_SEEDS=3-3" DEPENDS ${name} TIMEOUT 900)
  endforeach()
endif()

# Debian's python3-jsonschema is there for the system's interpreter, whichever other comes first on PATH.
find_program(WEFT_PYTHON python3 HINTS /usr/bin)
# Neither Python nor a program built apart can load a library that has a sanitizer.
if(NOT WEFT_SANITIZE)
  foreach(name IN ITEMS test_installed test_manual)
    add_test(NAME ${name} COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/library/${name}.py")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};WEFT_BUILD_DIR=${PROJECT_BINARY_DIR}")
  endforeach()
  add_test(NAME test_limits COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/limits/test_limits.py")
  set_tests_properties(test_limits PROPERTIES ENVIRONMENT "${environment};WEFT_BUILD_DIR=${PROJECT_BINARY_DIR}")
  foreach(name IN ITEMS test_graph_schema test_transport_schema test_cosmo_schema)
    add_test(NAME ${name} COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/schema/${name}.py")
  endforeach()
endif()

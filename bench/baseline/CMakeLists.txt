# Plain OpenMP loops to compare weft with. They suit only the machine that builds them, so they are not built by
# default: cmake --build build --target baselines

find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  return()
endif()

add_custom_target(baselines)
foreach(name IN ITEMS heat3d lattice_boltzmann)
  add_executable(baseline_${name} EXCLUDE_FROM_ALL ${name}.c)
  # Strict ISO C would forbid fused multiply-adds, which a plain `gcc -O3` allows.
  set_target_properties(baseline_${name} PROPERTIES C_EXTENSIONS ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_compile_options(baseline_${name} PRIVATE -O3 -march=native)
  target_link_libraries(baseline_${name} PRIVATE OpenMP::OpenMP_C m)
  add_dependencies(baselines baseline_${name})
endforeach()

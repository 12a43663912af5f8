file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft_engine STATIC ${sources})
set_target_properties(weft_engine PROPERTIES OUTPUT_NAME weft POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft_engine PUBLIC include PRIVATE . ${HDF5_INCLUDE_DIRS})
target_link_libraries(
  weft_engine
  PUBLIC PkgConfig::jansson m
  PRIVATE OpenCL::OpenCL PkgConfig::libuv PkgConfig::xxhash ${HDF5_C_LIBRARIES})
target_compile_options(weft_engine PRIVATE -fno-semantic-interposition)

# Strings, arenas, files and HDF5 handles. They keep no state and are not exported, so the program has its own copy.
add_library(weft_base STATIC base/arena.c base/choices.c base/file.c base/message.c base/number.c base/suggest.c
                             base/text.c io/hdf5_arena.c io/hdf5_library.c)
target_include_directories(weft_base PUBLIC . include ${HDF5_INCLUDE_DIRS})
target_link_libraries(weft_base PUBLIC PkgConfig::jansson m ${HDF5_C_LIBRARIES})

file(GLOB bodies CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/kernels_cl/engine/*.cl")
weft_embed(weft_engine ${bodies})

option(WEFT_MPI "Run on several processes under mpirun, if MPI is installed" ON)
if(WEFT_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(WEFT_MPI AND MPI_C_FOUND)
  set(WEFT_HAS_MPI ON PARENT_SCOPE)
  set_source_files_properties(mpi/team_processes.c PROPERTIES COMPILE_DEFINITIONS WEFT_HAS_MPI)
  target_link_libraries(weft_engine PRIVATE MPI::MPI_C)
endif()

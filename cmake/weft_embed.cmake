# weft_embed(TARGET FILE...) compiles each file, named from the calling project's root, into TARGET as a C string:
# kernels_cl/core/fold.cl becomes `const char weft_kernels_cl_core_fold_cl[]`.
function(weft_embed target)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT ";${languages};" MATCHES ";C;")
    message(FATAL_ERROR "weft_embed writes C files: add C to the LANGUAGES of project()")
  endif()
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake")
  foreach(file IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "weft_${file}" symbol)
    set(output "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${PROJECT_SOURCE_DIR}/${file}" "-DOUTPUT=${output}" "-DSYMBOL=${symbol}"
              -P "${script}"
      DEPENDS "${PROJECT_SOURCE_DIR}/${file}" "${script}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endforeach()
endfunction()

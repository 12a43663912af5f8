file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_parity STATIC ${sources})
target_include_directories(weft_parity PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(weft_parity PUBLIC weft_base)

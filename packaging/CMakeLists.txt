include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# An installed tree may be moved: the program, the CMake package and weft.pc all find the rest from where they lie.
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set_property(TARGET weft_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_target_properties(weft_program weft_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/weft")
install(TARGETS weft_program weft_shared EXPORT weft INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY ../engine/include/weft TYPE INCLUDE)
install(EXPORT weft NAMESPACE weft:: FILE weft-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES weft-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/weft-config-version.cmake" ../cmake/embed.cmake
              ../cmake/weft_embed.cmake DESTINATION "${package_folder}")
configure_file(weft.pc.in weft.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/weft.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

add_custom_command(
  OUTPUT weft.1.gz
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make-man-page" "$<TARGET_FILE:weft_program>" weft.1.gz
  DEPENDS weft_program make-man-page weft.1.in
  VERBATIM)
add_custom_target(weft_man_page ALL DEPENDS weft.1.gz)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/weft.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completion.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME weft)

install(FILES ../LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/weft" RENAME copyright)
install(FILES ../README.md DESTINATION "${CMAKE_INSTALL_DATADIR}/weft")
install(
  DIRECTORY ../docs ../examples ../schema
  DESTINATION "${CMAKE_INSTALL_DATADIR}/weft"
  USE_SOURCE_PERMISSIONS
  REGEX "(\\.out|/__pycache__|/examples/library/build|/examples/integrals/CMakeLists.txt)$" EXCLUDE)

if(NOT is_top_level)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the weft authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs graphs of stages, and cases of electromagnetics, cosmology, neutron
transport, projector integrals and channel flow, on a CPU or a GPU.
This package has the program, the C library and its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# What no library's name tells: a device, a font for plots, and what the headers and the CMake package need.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd, fonts-dejavu-core, libjansson-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, libclfft2, ocl-icd-opencl-dev, openmpi-bin")
include(CPack)

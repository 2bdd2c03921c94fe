# `cmake --install`, find_package(dimsat) and the Debian package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dimsat)

# Each layer is exported apart, so that a user of the solver needs nothing that the others do.
foreach(layer ${DIMSAT_LAYERS})
  get_directory_property(targets DIRECTORY ${layer} BUILDSYSTEM_TARGETS)
  install(TARGETS ${targets} EXPORT dimsat-${layer} COMPONENT dimsat
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT dimsat-${layer} NAMESPACE dimsat:: DESTINATION ${package_folder} COMPONENT dimsat)
  if(NOT layer STREQUAL "rules") # Only the solver reads those.
    install(DIRECTORY ${layer}/include/ TYPE INCLUDE COMPONENT dimsat)
  endif()
endforeach()

configure_file(cmake/dimsat-config.cmake.in dimsat-config.cmake @ONLY)
write_basic_package_version_file(dimsat-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/dimsat-config.cmake ${PROJECT_BINARY_DIR}/dimsat-config-version.cmake
  cmake/Z3.cmake
  DESTINATION ${package_folder} COMPONENT dimsat)

if(TARGET dimsat_cli)
  install(TARGETS dimsat_cli COMPONENT dimsat)
endif()
if(TARGET dimsat_cuda)
  install(TARGETS dimsat_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT cuda)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The dimsat maintainers")
  set(CPACK_PACKAGE_DESCRIPTION "A command and C++ libraries that give every tensor of an ONNX or \
Paddle model\na shape in terms of its input sizes, and that decide claims about dimensions.")
  # The plug-in is left out: it would tie the package to one release of the CUDA Toolkit.
  set(CPACK_COMPONENTS_ALL dimsat)
  set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libz3-4) # The command loads it on first use.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libabsl-dev, libz3-dev, libsimdjson-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgmock-dev, graphviz")
  include(CPack)
endif()

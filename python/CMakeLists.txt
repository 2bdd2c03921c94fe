find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(dimsat_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(dimsat_python PROPERTIES OUTPUT_NAME _core)
target_compile_definitions(dimsat_python PRIVATE DIMSAT_VERSION="${PROJECT_VERSION}")
target_link_libraries(dimsat_python PRIVATE dimsat::report)
# Other modules in the process bring their own Abseil and Z3, and must see nothing of ours.
target_link_options(dimsat_python PRIVATE LINKER:--exclude-libs,ALL)

add_custom_target(dimsat_wheel DEPENDS dimsat_python dimsat_cli dimsat_plugins)
if(SKBUILD)
  install(TARGETS dimsat_python DESTINATION dimsat COMPONENT python)
  install(TARGETS dimsat_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  if(DIMSAT_BUNDLED_LICENSES)
    install(DIRECTORY ${DIMSAT_BUNDLED_LICENSES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses
      COMPONENT python)
  endif()
  if(TARGET dimsat_cuda)
    install(TARGETS dimsat_cuda DESTINATION ${SKBUILD_DATA_DIR}/lib COMPONENT python)
  endif()
endif()

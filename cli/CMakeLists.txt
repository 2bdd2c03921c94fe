file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(dimsat_cli ${sources})
set_target_properties(dimsat_cli PROPERTIES OUTPUT_NAME dimsat EXPORT_NAME dimsat)
target_compile_features(dimsat_cli PRIVATE cxx_std_20)
target_link_libraries(dimsat_cli PRIVATE dimsat::report dimsat::runtime CLI11::CLI11 simdjson::simdjson)
dimsat_embed_abseil(dimsat_cli)

set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS DIMSAT_VERSION="${PROJECT_VERSION}")

# Loading Z3 is two fifths of the start-up, so the command does it on first use. Not in a wheel,
# whose tools rename the library.
get_target_property(z3_file z3::libz3 LOCATION)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${z3_file} OUTPUT_VARIABLE z3_headers ERROR_QUIET)
if(NOT SKBUILD AND z3_headers MATCHES "SONAME +([^\n]+)")
  set_source_files_properties(z3_on_demand.cc PROPERTIES
    COMPILE_DEFINITIONS DIMSAT_Z3_SONAME="${CMAKE_MATCH_1}")
  target_link_libraries(dimsat_cli PRIVATE z3::libz3 ${CMAKE_DL_LIBS})
  target_link_options(dimsat_cli PRIVATE LINKER:--as-needed)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(dimsat_cli ${sources})
set_target_properties(dimsat_cli PROPERTIES OUTPUT_NAME dimsat EXPORT_NAME dimsat)
target_compile_features(dimsat_cli PRIVATE cxx_std_20)
target_link_libraries(dimsat_cli PRIVATE dimsat::report dimsat::runtime CLI11::CLI11 simdjson::simdjson)
dimsat_embed_abseil(dimsat_cli)

set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS DIMSAT_VERSION="${PROJECT_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(dimsat_cli ${sources})
set_target_properties(dimsat_cli PROPERTIES OUTPUT_NAME dimsat EXPORT_NAME dimsat)
target_compile_features(dimsat_cli PRIVATE cxx_std_20)
target_link_libraries(dimsat_cli PRIVATE dimsat::report dimsat::runtime CLI11::CLI11 simdjson::simdjson)
dimsat_embed_abseil(dimsat_cli)

set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS DIMSAT_VERSION="${PROJECT_VERSION}")

# Provisional.
add_executable(dimsat_prove EXCLUDE_FROM_ALL arguments.cc batch.cc console.cc line_reader.cc main.cc
  prove.cc query.cc simplify.cc ../report/json_writer.cc ../report/text.cc ../report/verdicts.cc)
target_compile_features(dimsat_prove PRIVATE cxx_std_20)
target_include_directories(dimsat_prove PRIVATE ../report/include ../graph/include ../runtime/include)
target_link_libraries(dimsat_prove PRIVATE dimsat::solver simdjson::simdjson)
target_link_options(dimsat_prove PRIVATE -no-pie LINKER:--unresolved-symbols=ignore-all)
dimsat_embed_abseil(dimsat_prove)

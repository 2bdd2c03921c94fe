dimsat_test(recordings
  SOURCES *.cc ../runtime/executor/targets.cc
  LIBRARIES dimsat::runtime absl::strings absl::str_format simdjson::simdjson)
target_include_directories(recordings_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

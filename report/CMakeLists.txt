# Results as JSON and as text, for the command and the Python module. It is not installed.
dimsat_library(report SOURCES *.cc
  PUBLIC dimsat::analysis dimsat::optimize
  PRIVATE absl::flat_hash_map absl::str_format absl::strings simdjson::simdjson)

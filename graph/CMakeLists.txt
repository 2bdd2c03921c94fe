dimsat_library(graph
  SOURCES *.cc onnx/*.cc paddle/*.cc
  PUBLIC dimsat::base
  PRIVATE absl::flat_hash_map absl::strings absl::str_format simdjson::simdjson)

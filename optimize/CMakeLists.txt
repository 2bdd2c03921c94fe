dimsat_library(optimize SOURCES *.cc
  PUBLIC dimsat::ops PRIVATE absl::flat_hash_map absl::str_format absl::strings)

dimsat_library(solver
  SOURCES api/*.cc codegen/*.cc egraph/*.cc kinds/*.cc ladder/*.cc search/*.cc terms/*.cc text/*.cc
  PUBLIC dimsat::base
  PRIVATE dimsat::rules absl::flat_hash_map absl::flat_hash_set absl::str_format absl::strings z3::libz3)

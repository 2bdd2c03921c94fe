# Each folder includes only those before it. tests/ops/layers_test.cc sees to that.
dimsat_library(ops
  SOURCES value/*.cc context/*.cc shapes/*.cc signature/*.cc control/*.cc
    dialects/*.cc dialects/*/*.cc dialects/*/*/*.cc infer/*.cc
  PUBLIC dimsat::solver dimsat::graph dimsat::base)

dimsat_library(ops
  SOURCES *.cc pass/*.cc shapes/*.cc signature/*.cc onnx/*.cc onnx/departures/*.cc paddle/*.cc
  PUBLIC dimsat::solver dimsat::graph dimsat::base)

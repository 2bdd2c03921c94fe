dimsat_test(graph SOURCES *.cc LIBRARIES dimsat::graph absl::str_format absl::strings)

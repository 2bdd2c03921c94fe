dimsat_test(graph SOURCES *.cc LIBRARIES dimsat::graph absl::str_format absl::strings)
target_include_directories(graph_test PRIVATE ${PROJECT_SOURCE_DIR}/graph)

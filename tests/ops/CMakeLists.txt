dimsat_test(ops SOURCES *.cc LIBRARIES dimsat::ops absl::strings absl::str_format simdjson::simdjson)
add_subdirectory(paddle)

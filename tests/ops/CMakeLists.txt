dimsat_test(ops SOURCES *.cc LIBRARIES dimsat::executor dimsat::ops dimsat_oracle
  absl::strings absl::str_format simdjson::simdjson)

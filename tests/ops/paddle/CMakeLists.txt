dimsat_test(paddle
  SOURCES *.cc
  LIBRARIES dimsat::ops absl::strings simdjson::simdjson)

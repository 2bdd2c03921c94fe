dimsat_test(ops SOURCES *.cc LIBRARIES dimsat::executor dimsat::ops absl::strings absl::str_format simdjson::simdjson)

dimsat_library(analysis SOURCES *.cc PUBLIC dimsat::ops PRIVATE absl::str_format absl::strings)

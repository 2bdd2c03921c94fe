dimsat_library(rules SOURCES *.cc)

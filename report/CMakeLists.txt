# Results as JSON and as text, for the command and the Python module. It is not installed.
dimsat_library(report SOURCES *.cc PUBLIC dimsat::solver PRIVATE absl::strings simdjson::simdjson)

# Results as JSON and as text, for the command and the Python module. It is not installed.
find_package(simdjson REQUIRED)
dimsat_library(report SOURCES *.cc PUBLIC dimsat::solver PRIVATE absl::strings simdjson::simdjson)

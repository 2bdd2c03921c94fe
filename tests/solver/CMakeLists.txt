find_package(Threads REQUIRED)
dimsat_test(solver SOURCES *.cc LIBRARIES dimsat::solver dimsat_oracle absl::str_format Threads::Threads)

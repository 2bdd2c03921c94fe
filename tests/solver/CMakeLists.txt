find_package(Threads REQUIRED)
dimsat_test(solver SOURCES *.cc LIBRARIES dimsat::solver dimsat_oracle Threads::Threads)

dimsat_test(optimize SOURCES *.cc LIBRARIES dimsat::optimize dimsat::runtime)

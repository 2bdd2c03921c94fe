dimsat_test(analysis SOURCES *.cc LIBRARIES dimsat::testing)

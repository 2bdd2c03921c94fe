dimsat_test(rules SOURCES *.cc LIBRARIES dimsat::rules dimsat_oracle)

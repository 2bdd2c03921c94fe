dimsat_test(matchers SOURCES matchers_test.cc LIBRARIES dimsat::testing)

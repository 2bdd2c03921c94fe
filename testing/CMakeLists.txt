if(TARGET dimsat::runtime)
  dimsat_library(testing SOURCES *.cc
    PUBLIC dimsat::analysis dimsat::runtime GTest::gmock PRIVATE absl::strings absl::str_format)
else()
  dimsat_library(testing SOURCES matchers.cc PUBLIC dimsat::solver GTest::gmock PRIVATE absl::strings)
endif()

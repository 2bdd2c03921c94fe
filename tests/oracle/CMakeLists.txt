# The reference that the solver's tests and benchmarks compare against.
add_library(dimsat_oracle STATIC c_program.cc differential.cc index_queries.cc oracle.cc
            random_queries.cc)
target_include_directories(dimsat_oracle PUBLIC ..)
target_compile_definitions(dimsat_oracle PRIVATE DIMSAT_COMPILER="${CMAKE_CXX_COMPILER}")
target_link_libraries(dimsat_oracle PUBLIC dimsat::solver PRIVATE absl::strings z3::libz3)

add_executable(differential EXCLUDE_FROM_ALL differential_main.cc)
target_link_libraries(differential PRIVATE dimsat_oracle)

# Each NAME_bench.cc is a Google Benchmark program, with its own main() or the library's.
find_package(benchmark REQUIRED)

file(GLOB programs CONFIGURE_DEPENDS *_bench.cc)
add_custom_target(benchmarks)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  add_executable(${name} ${program})
  target_link_libraries(${name} PRIVATE
    dimsat::runtime
    absl::str_format benchmark::benchmark_main)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/runtime)
  target_compile_definitions(${name} PRIVATE DIMSAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(benchmarks ${name})
endforeach()
set(oracle ${PROJECT_SOURCE_DIR}/tests/oracle)
target_sources(solver_bench PRIVATE ${oracle}/random_queries.cc)
target_sources(latency_bench PRIVATE ${oracle}/index_queries.cc ${oracle}/oracle.cc)
target_link_libraries(latency_bench PRIVATE simdjson::simdjson z3::libz3)

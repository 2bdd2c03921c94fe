# The executor's tests link what it links: neither the rules nor the solver.
dimsat_test(executor SOURCES executor/*.cc LIBRARIES dimsat::executor absl::strings)
target_include_directories(executor_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
if(TARGET dimsat_cuda)
  add_dependencies(executor_test dimsat_cuda)
endif()

dimsat_test(validator SOURCES validator/*.cc LIBRARIES dimsat::testing)
target_include_directories(validator_test PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

add_library(cpu_plugin MODULE EXCLUDE_FROM_ALL cpu_plugin.cc)
target_include_directories(cpu_plugin PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(cpu_plugin PRIVATE dimsat::executor)

cmake_minimum_required(VERSION 3.22)
project(solver_user CXX)

find_package(dimsat REQUIRED COMPONENTS solver)

add_executable(solver_user main.cc)
target_link_libraries(solver_user PRIVATE dimsat::solver)

enable_testing()
add_test(NAME solver_user COMMAND solver_user)
set_tests_properties(solver_user PROPERTIES PASS_REGULAR_EXPRESSION
  "^any n: needs a tail loop at n = [0-9]+\nn % 8 == 0: no tail loop, n // 4 tiles\n$")

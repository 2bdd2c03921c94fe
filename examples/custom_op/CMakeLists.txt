cmake_minimum_required(VERSION 3.22)
project(custom_op CXX)

find_package(dimsat REQUIRED COMPONENTS ops)

add_executable(custom_op main.cc)
target_link_libraries(custom_op PRIVATE dimsat::ops)

enable_testing()
add_test(NAME custom_op COMMAND custom_op)
set_tests_properties(custom_op PROPERTIES PASS_REGULAR_EXPRESSION
  "^\\[n, seq // 4, 256, 2\\]\nrequires seq % 4 == 0\n$")

cmake_minimum_required(VERSION 3.22)
project(custom_dialect CXX)

find_package(dimsat REQUIRED COMPONENTS ops)

add_executable(custom_dialect main.cc)
target_link_libraries(custom_dialect PRIVATE dimsat::ops)

enable_testing()
add_test(NAME custom_dialect COMMAND custom_dialect)
set_tests_properties(custom_dialect PROPERTIES PASS_REGULAR_EXPRESSION
  "^\\[n, \\(t - 1\\) // 8, 10\\]\nrequires \\(t \\+ 5\\) % 8 >= 6\nrequires t >= 9\n$")

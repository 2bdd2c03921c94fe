# A project of its own, since it needs Paddle. It builds against an installed dimsat.
cmake_minimum_required(VERSION 3.22)
project(paddle_bridge_test CXX)

find_package(dimsat REQUIRED COMPONENTS bridges)
find_package(GTest REQUIRED)
set(example ${PROJECT_SOURCE_DIR}/../../../examples/paddle_bridge)
include(${example}/PaddleWheel.cmake)
add_subdirectory(${example} example)

add_executable(paddle_bridge_test paddle_bridge_test.cc)
target_link_libraries(paddle_bridge_test PRIVATE dimsat::bridges paddle_wheel GTest::gtest_main)

enable_testing()
add_test(NAME paddle_bridge COMMAND paddle_bridge_test)
add_test(NAME manual COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/check_manual.py
  $<TARGET_FILE:paddle_bridge> ${PROJECT_SOURCE_DIR}/../../../docs/bridges.md)

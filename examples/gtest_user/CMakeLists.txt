cmake_minimum_required(VERSION 3.22)
project(gtest_user CXX)

find_package(GTest REQUIRED)
find_package(dimsat REQUIRED COMPONENTS testing)

add_executable(gtest_user pooling_test.cc)
target_link_libraries(gtest_user PRIVATE dimsat::testing GTest::gtest_main)

enable_testing()
add_test(NAME gtest_user COMMAND gtest_user)

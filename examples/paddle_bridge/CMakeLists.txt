cmake_minimum_required(VERSION 3.22)
project(paddle_bridge CXX)

find_package(dimsat REQUIRED COMPONENTS bridges)
include(PaddleWheel.cmake)

add_executable(paddle_bridge main.cc)
target_link_libraries(paddle_bridge PRIVATE dimsat::bridges paddle_wheel)

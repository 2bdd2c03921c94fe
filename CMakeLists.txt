cmake_minimum_required(VERSION 3.22)
project(dimsat VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Symbolic tensor shapes")

option(DIMSAT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DIMSAT_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

find_package(absl REQUIRED)

foreach(layer base rules solver graph ops runtime testing report cli)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer}/CMakeLists.txt)
    add_subdirectory(${layer})
  endif()
endforeach()

if(DIMSAT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DIMSAT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

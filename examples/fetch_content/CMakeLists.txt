# cmake -B build -DDIMSAT_URL=<the URL of dimsat's repository>
cmake_minimum_required(VERSION 3.22)
project(fetch_content CXX)

set(DIMSAT_TAG main CACHE STRING "The commit, tag or branch to fetch")
include(FetchContent)
FetchContent_Declare(dimsat GIT_REPOSITORY ${DIMSAT_URL} GIT_TAG ${DIMSAT_TAG})
FetchContent_MakeAvailable(dimsat)

add_executable(print_outputs main.cc)
target_link_libraries(print_outputs PRIVATE dimsat::ops)

enable_testing()
add_test(NAME print_outputs COMMAND print_outputs ${dimsat_SOURCE_DIR}/examples/unet.onnx)
set_tests_properties(print_outputs PROPERTIES PASS_REGULAR_EXPRESSION "batch, [0-9]+, height, width")

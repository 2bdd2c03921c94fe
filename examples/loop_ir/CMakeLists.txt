cmake_minimum_required(VERSION 3.22)
project(loop_ir CXX)

find_package(dimsat REQUIRED COMPONENTS solver)

add_executable(loop_ir main.cc)
target_link_libraries(loop_ir PRIVATE dimsat::solver)
target_compile_options(loop_ir PRIVATE -fno-exceptions -fno-rtti) # As in LLVM.

enable_testing()
add_test(NAME loop_ir COMMAND sh -c "$<TARGET_FILE:loop_ir> | diff ${PROJECT_SOURCE_DIR}/output.txt -")

# libFuzzer programs, which need Clang. As tests they replay their seeds; scripts/fuzz runs them.
foreach(name expression signature onnx paddle optimize question)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE
    $<IF:$<STREQUAL:${name},expression>,dimsat::solver,dimsat::report>)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_test(NAME ${name}_fuzzer
    COMMAND ${name}_fuzzer -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endforeach()
foreach(name onnx optimize)
  target_sources(${name}_fuzzer PRIVATE onnx_mutator.cc)
  target_include_directories(${name}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/graph)
endforeach()

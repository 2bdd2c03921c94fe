# dimsat_library(NAME SOURCES glob... [PUBLIC target...] [PRIVATE target...])
# Defines dimsat::NAME. Its public headers are under include/; private ones are included by their
# path from the layer's folder.
function(dimsat_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_library(dimsat_${name} STATIC ${sources})
  add_library(dimsat::${name} ALIAS dimsat_${name})
  set_target_properties(dimsat_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(dimsat_${name} PUBLIC cxx_std_20)
  target_compile_options(dimsat_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(dimsat_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(dimsat_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# dimsat_test(NAME SOURCES glob... LIBRARIES target...)
# Defines the GoogleTest program NAME_test. It finds files through DIMSAT_SOURCE_DIR.
function(dimsat_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  # Optimising GoogleTest's macros triples the time to compile them.
  target_compile_options(${name}_test PRIVATE -O0)
  target_compile_definitions(${name}_test PRIVATE DIMSAT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

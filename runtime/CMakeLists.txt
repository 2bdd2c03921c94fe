include(GNUInstallDirs)

# The executor is a witness to the shape rules, so it may link neither them nor the solver.
dimsat_library(executor
  SOURCES backend/*.cc calls/*.cc executor/*.cc onnx/*.cc paddle/*.cc sketch/*.cc tensor/*.cc
  PUBLIC dimsat::graph
  PRIVATE absl::str_format absl::strings ${CMAKE_DL_LIBS})
set_source_files_properties(backend/device.cc PROPERTIES COMPILE_DEFINITIONS
  "DIMSAT_VERSION=\"${PROJECT_VERSION}\";DIMSAT_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\"")

# `dimsat coverage` needs the calls, so they are compiled in.
file(GLOB call_files CONFIGURE_DEPENDS calls/*/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${call_files})
set(calls "")
foreach(path ${call_files})
  file(READ ${path} text)
  string(REGEX REPLACE ".*/calls/([^/]+/[^/]+)[.]txt$" "\\1" family ${path})
  string(APPEND calls "{\"${family}\", R\"calls(${text})calls\"},\n")
endforeach()
file(CONFIGURE OUTPUT calls.inc CONTENT "@calls@" @ONLY)
target_include_directories(dimsat_executor PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# -O3 lifts the tests of type and function out of the loops over elements.
set_source_files_properties(backend/cpu_backend.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

dimsat_library(runtime
  SOURCES validator/*.cc
  PUBLIC dimsat::executor dimsat::ops
  PRIVATE absl::str_format absl::strings)

option(DIMSAT_CUDA "Build the CUDA plug-in, if nvcc is found" ${PROJECT_IS_TOP_LEVEL})
if(DIMSAT_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    add_subdirectory(cuda)
  endif()
endif()

# The public headers must compile in a host that is built as LLVM is.
set(includes "")
foreach(layer ${DIMSAT_LAYERS})
  set(folder ${PROJECT_SOURCE_DIR}/${layer}/include)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.h)
  list(REMOVE_ITEM headers dimsat/paddle_bridge.h) # It needs Paddle's, which throw.
  foreach(header ${headers})
    string(APPEND includes "#include <${header}>\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT all_headers.cc CONTENT "${includes}")

add_library(headers_without_exceptions OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cc)
target_compile_options(headers_without_exceptions PRIVATE -O0 -fno-exceptions -fno-rtti)
list(TRANSFORM DIMSAT_LAYERS PREPEND dimsat:: OUTPUT_VARIABLE libraries)
target_link_libraries(headers_without_exceptions PRIVATE ${libraries})

# Headers alone: the host that includes one brings its own headers and libraries.
add_library(dimsat_bridges INTERFACE)
add_library(dimsat::bridges ALIAS dimsat_bridges)
set_target_properties(dimsat_bridges PROPERTIES EXPORT_NAME bridges)
target_include_directories(dimsat_bridges
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(dimsat_bridges INTERFACE dimsat::solver)

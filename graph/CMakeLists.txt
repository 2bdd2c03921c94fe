add_library(dimsat_graph INTERFACE)
add_library(dimsat::graph ALIAS dimsat_graph)
target_include_directories(dimsat_graph INTERFACE include)
target_link_libraries(dimsat_graph INTERFACE dimsat::base)

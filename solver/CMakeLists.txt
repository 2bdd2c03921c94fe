add_library(dimsat_solver INTERFACE)
add_library(dimsat::solver ALIAS dimsat_solver)
target_include_directories(dimsat_solver INTERFACE include)
target_link_libraries(dimsat_solver INTERFACE dimsat::base)

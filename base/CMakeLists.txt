# The headers that every layer shares.
add_library(dimsat_base INTERFACE)
add_library(dimsat::base ALIAS dimsat_base)
set_target_properties(dimsat_base PROPERTIES EXPORT_NAME base)
target_include_directories(dimsat_base INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(dimsat_base INTERFACE absl::status absl::statusor -pthread)

# Defines z3::libz3 if Z3 is there. Z3's own package has that target too, but Debian omits it.
if(NOT TARGET z3::libz3)
  find_path(DIMSAT_Z3_INCLUDE_DIR z3.h PATH_SUFFIXES z3)
  find_library(DIMSAT_Z3_LIBRARY z3)
  if(DIMSAT_Z3_INCLUDE_DIR AND DIMSAT_Z3_LIBRARY)
    add_library(z3::libz3 UNKNOWN IMPORTED)
    set_target_properties(z3::libz3 PROPERTIES
      IMPORTED_LOCATION ${DIMSAT_Z3_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${DIMSAT_Z3_INCLUDE_DIR})
  endif()
endif()

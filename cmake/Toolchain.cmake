# Settings for dimsat's own builds. A host project keeps its own.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Sources in one file of a unity build")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(DIMSAT_CCACHE ccache)
if(DIMSAT_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${DIMSAT_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${DIMSAT_CCACHE})
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
# Clang blames the caller for what libstdc++ 12 deprecates inside std::stable_sort.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
if(CMAKE_UNITY_BUILD)
  # GCC takes each source for a header there, and so objects to its anonymous types.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
option(DIMSAT_WERROR "Treat warnings as errors" OFF)
if(DIMSAT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
endif()

set(DIMSAT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
if(DIMSAT_SANITIZE)
  add_compile_options(-fsanitize=${DIMSAT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${DIMSAT_SANITIZE})
endif()

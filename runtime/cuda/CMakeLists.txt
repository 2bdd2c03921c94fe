# The plug-in. Nothing links it or depends on it: the executor loads it when asked for CUDA.
# Machine code for Turing, Ampere and Hopper, and PTX that the driver compiles for later cards.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(dimsat_cuda MODULE cuda_backend.cu)
set_target_properties(dimsat_cuda PROPERTIES
  CUDA_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(dimsat_cuda PRIVATE .. ../include ${PROJECT_SOURCE_DIR}/graph/include)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
string(REPLACE -real "" architectures ${architectures})
target_compile_definitions(dimsat_cuda PRIVATE
  DIMSAT_VERSION="${PROJECT_VERSION}" DIMSAT_ARCHITECTURES="${architectures}")
# C++17, since older releases of CMake cannot ask nvcc for more.
target_compile_features(dimsat_cuda PRIVATE cuda_std_17)
# Without fused multiply-adds, the device rounds as the host does.
target_compile_options(dimsat_cuda PRIVATE
  --expt-relaxed-constexpr --fmad=false --Werror=cross-execution-space-call)
target_link_libraries(dimsat_cuda PRIVATE dimsat::base CUDA::cublas)

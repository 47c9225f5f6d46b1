# Turns the CUDA language on for a CUDA build, and for the tests of any other where nvcc is at hand.
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
if(NOT TACODCA_CUDA)
  if(NOT TACODCA_TESTS)
    return()
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    return()
  endif()
endif()

if(NOT "$ENV{CUDAARCHS}" STREQUAL "")
  # CMake reads it only in a new build folder.
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures")
elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # The last has PTX too, which the driver compiles for newer GPUs.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)  # The shared one that LibTorch uses is linked by name.
enable_language(CUDA)
if(TACODCA_CUDA AND mpi_FOUND)
  set(nccl_hints ${torch_library_dir}/../../nvidia/nccl ${CUDAToolkit_LIBRARY_ROOT})
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_hints} PATH_SUFFIXES include)
  find_library(NCCL_LIBRARY NAMES libnccl.so.2 nccl HINTS ${nccl_hints} PATH_SUFFIXES lib lib64)
endif()

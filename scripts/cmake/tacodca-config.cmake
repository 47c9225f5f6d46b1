# What find_package(tacodca) reads.
if(NOT TARGET tacodca::synth)
  set(TACODCA_TORCH ON)
  set(TACODCA_CUDA @TACODCA_CUDA@)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
endif()

find_package(xsimd REQUIRED)

add_library(tacodca_kernels STATIC kernels/dispatch.cpp)
target_link_libraries(tacodca_kernels PUBLIC tacodca_options)

function(tacodca_instruction_set name)
  add_library(tacodca_kernels_${name} OBJECT kernels/cpu_kernels.cpp)
  target_compile_definitions(tacodca_kernels_${name} PRIVATE TACODCA_ISA="${name}" TACODCA_KERNELS=${name}_kernels)
  # GCC's own AVX-512 headers trip its warnings about uninitialised values.
  target_compile_options(tacodca_kernels_${name} PRIVATE -O3 ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  target_link_libraries(tacodca_kernels_${name} PRIVATE tacodca_options xsimd)
  target_sources(tacodca_kernels PRIVATE $<TARGET_OBJECTS:tacodca_kernels_${name}>)
endfunction()

tacodca_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tacodca_instruction_set(avx2 -mavx2 -mfma)
  tacodca_instruction_set(avx512 -mavx512f -mavx512dq -mavx512cd -mavx512bw -mavx512vl -mfma -mprefer-vector-width=512)
endif()

tacodca_library(attention . tacodca_kernels torch::cpu)
target_precompile_headers(tacodca_attention PRIVATE torch.h)

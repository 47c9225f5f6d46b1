find_package(xsimd REQUIRED)

add_library(tacodca_kernels STATIC dispatch.cpp scan_loop.cpp)
target_link_libraries(tacodca_kernels PUBLIC tacodca_options)
set_target_properties(tacodca_kernels PROPERTIES UNITY_BUILD OFF)  # Tests replace the loop with a sanitized copy.

function(tacodca_instruction_set name)
  add_library(tacodca_kernels_${name} OBJECT cpu_kernels.cpp)
  target_compile_definitions(tacodca_kernels_${name} PRIVATE TACODCA_ISA="${name}" TACODCA_KERNELS=${name}_kernels)
  # GCC's own AVX-512 headers trip its warnings about uninitialised values.
  target_compile_options(tacodca_kernels_${name} PRIVATE -O3 ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    # These checks keep every vector in memory, which makes the code seven times as large. Bounds are still
    # checked, and tests/backend runs the same bodies with every check.
    target_compile_options(tacodca_kernels_${name} PRIVATE -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr,nonnull-attribute)
    # GCC stores AVX-512 vectors to locals as if aligned, which those on ASan's own stack are not.
    target_compile_options(tacodca_kernels_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=asan-use-after-return=0>)
  endif()
  target_link_libraries(tacodca_kernels_${name} PRIVATE tacodca_options xsimd)
  target_sources(tacodca_kernels PRIVATE $<TARGET_OBJECTS:tacodca_kernels_${name}>)
endfunction()

tacodca_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tacodca_instruction_set(avx2 -mavx2 -mfma)
  tacodca_instruction_set(avx512 -mavx512f -mavx512dq -mavx512cd -mavx512bw -mavx512vl -mfma -mprefer-vector-width=512)
endif()

# Without TACODCA_CUDA this is compiled only to see that it compiles.
if(CMAKE_CUDA_COMPILER_LOADED AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  add_library(tacodca_kernels_cuda OBJECT cuda_accelerator.cu)
  target_include_directories(tacodca_kernels_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(tacodca_kernels_cuda PRIVATE --expt-relaxed-constexpr -lineinfo
    $<$<BOOL:${TACODCA_WERROR}>:--Werror=all-warnings>)
  # C++17, because the CMake of Debian 12 knows no later one for CUDA.
  set_target_properties(tacodca_kernels_cuda PROPERTIES CUDA_STANDARD 17 UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON)
endif()

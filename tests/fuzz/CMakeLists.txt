# scripts/fuzz builds this folder as a project of its own, with clang and the sanitizers.
# An ordinary build only compiles the targets, so that they keep up with the code.
cmake_minimum_required(VERSION 3.22)
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  add_library(fuzz_targets OBJECT ${fuzzers})
  target_link_libraries(fuzz_targets PRIVATE tacodca_data)
  return()
endif()

project(tacodca_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS")
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(TACODCA_TORCH OFF)
add_subdirectory(../.. tacodca)

foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tacodca_data)
endforeach()

# scripts/checks/fuzz builds this folder as a project of its own, with clang and the sanitizers.
cmake_minimum_required(VERSION 3.22)
project(tacodca_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS")
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

# Conda's libraries need conda's libstdc++, which they find when they are loaded.
add_link_options(LINKER:--allow-shlib-undefined)

set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(TACODCA_TORCH OFF)
add_subdirectory(../.. tacodca)

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tacodca_check tacodca_documents)
endforeach()
target_sources(wyoming_fuzzer PRIVATE ../../src/serve/json.cpp ../../src/serve/wyoming_event.cpp)

# A consumer of the installed package. released/ holds the examples of the last release, unchanged.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(tacodca 0.1 REQUIRED)

add_subdirectory(released)

add_executable(declarations without_torch.cpp with_torch.cpp)
target_link_libraries(declarations PRIVATE tacodca::audio tacodca::synth tacodca::amp tacodca::attention)

cmake_minimum_required(VERSION 3.22)
project(examples LANGUAGES CXX)

if(TACODCA_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tacodca GIT_REPOSITORY ${TACODCA_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tacodca)
else()
  find_package(tacodca 0.1 REQUIRED)
endif()

add_executable(speak speak.cpp)
target_link_libraries(speak PRIVATE tacodca::synth)

add_executable(own_model own_model.cpp)
target_link_libraries(own_model PRIVATE tacodca::amp)

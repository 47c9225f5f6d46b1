# What every target of ours, and every user of one, needs.
add_library(tacodca_options INTERFACE)
target_include_directories(tacodca_options INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/src>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(tacodca_options INTERFACE cxx_std_20)
target_link_libraries(tacodca_options INTERFACE fmt::fmt Threads::Threads)

set(warnings -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${TACODCA_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
# The Python module links the same objects as the program. The second flag keeps them as fast as a program's.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition>")

# The sources directly in a list of folders.
function(tacodca_sources variable folders)
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${folders})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# tacodca_library(NAME FOLDERS dependency...) makes tacodca_NAME.
function(tacodca_library name folders)
  tacodca_sources(sources "${folders}")
  add_library(tacodca_${name} STATIC ${sources})
  target_link_libraries(tacodca_${name} PUBLIC tacodca_options ${ARGN})
  add_library(tacodca::${name} ALIAS tacodca_${name})
  set_target_properties(tacodca_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()

# The same for a folder that includes LibTorch. All share the header that the first of them precompiles.
function(tacodca_torch_library name folders)
  tacodca_library(${name} "${folders}" torch::cpu ${ARGN})
  tacodca_reuse_header(tacodca_${name} tacodca_amp)
endfunction()

# CMake warns of every reuse of a precompiled header once they are disabled, as they are for the linter.
function(tacodca_reuse_header target owner)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

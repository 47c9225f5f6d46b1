# Include paths and warnings that every target shares.
add_library(tacodca_options INTERFACE)
target_include_directories(tacodca_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(tacodca_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${TACODCA_WERROR}>:-Werror>)
target_link_libraries(tacodca_options INTERFACE fmt::fmt Threads::Threads)

# The sources directly in a folder.
function(tacodca_sources variable folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# tacodca_library(NAME FOLDER dependency...) makes tacodca_NAME from one folder.
function(tacodca_library name folder)
  tacodca_sources(sources ${folder})
  add_library(tacodca_${name} STATIC ${sources})
  target_link_libraries(tacodca_${name} PUBLIC tacodca_options ${ARGN})
endfunction()

# The same for a folder that includes LibTorch. All share the header that attention/ precompiles.
function(tacodca_torch_library name folder)
  tacodca_library(${name} ${folder} torch::cpu ${ARGN})
  target_precompile_headers(tacodca_${name} REUSE_FROM tacodca_attention)
endfunction()

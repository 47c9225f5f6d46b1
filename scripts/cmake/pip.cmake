# What the presets set, for a build that pip starts. It comes before project(), which chooses the compiler.
set(root ${CMAKE_CURRENT_SOURCE_DIR})

# Runs a line with the functions of scripts/common.sh, away from pip's own Python path.
function(tacodca_shell variable line)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH bash -ec "source scripts/common.sh\n${line}"
    WORKING_DIRECTORY ${root} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

if(DEFINED ENV{TACODCA_ENV} AND NOT EXISTS ${root}/.env)
  if(NOT IS_ABSOLUTE "$ENV{TACODCA_ENV}" OR NOT EXISTS "$ENV{TACODCA_ENV}/conda-meta")
    message(FATAL_ERROR "TACODCA_ENV must be the full path of the .env that scripts/setup made in a checkout.")
  endif()
  file(CREATE_LINK $ENV{TACODCA_ENV} ${root}/.env SYMBOLIC)
endif()

tacodca_shell(route route)
if(route STREQUAL conda)
  if(NOT EXISTS ${root}/.env/conda-meta)
    tacodca_shell(unused "make_environment .env environment.yml")
  endif()
  list(PREPEND CMAKE_PREFIX_PATH ${root}/.env)
  set(CMAKE_CXX_COMPILER ${root}/.env/bin/x86_64-conda-linux-gnu-g++)
  set(CMAKE_BUILD_RPATH ${root}/.env/lib)
  set(TACODCA_WERROR ON)
else()
  list(APPEND CMAKE_PREFIX_PATH ${root}/.venv/packages/torch)
endif()

# With the same flags, objects of the main build can come from the cache.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
find_program(TACODCA_CCACHE ccache HINTS ${root}/.env/bin)
if(TACODCA_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${TACODCA_CCACHE})
endif()
tacodca_shell(jobs job_count)
set_property(GLOBAL PROPERTY JOB_POOLS compilers=${jobs})
set(CMAKE_JOB_POOL_COMPILE compilers)
set(TACODCA_TESTS OFF)
set(TACODCA_MPI OFF)

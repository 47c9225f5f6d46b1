# The Python package. The main build leaves it in build/python, linked as the program is. A wheel gets its own
# copies of the libraries, from scripts/bundling.
find_package(Python 3.9 COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(nanobind 2.12 CONFIG QUIET HINTS ${Python_SITELIB}/nanobind/cmake ${torch_library_dir}/../../nanobind/cmake)
endif()
if(NOT nanobind_FOUND AND SKBUILD)
  message(FATAL_ERROR "The package needs Python's headers (python3-dev on Debian) and nanobind 2.12 or later.")
elseif(NOT nanobind_FOUND)
  message(WARNING "The Python package is left out: it needs Python's headers and nanobind 2.12. "
                  "Run scripts/setup, or set TACODCA_PYTHON=OFF.")
  return()
endif()

tacodca_sources(sources .)
nanobind_add_module(tacodca_python NB_DOMAIN tacodca NB_SUPPRESS_WARNINGS ${sources})
# FFTW comes before LibTorch, whose MKL exports the same symbols.
target_link_libraries(tacodca_python PRIVATE PkgConfig::fftw tacodca_tasks)
target_link_options(tacodca_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(tacodca_python PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")
set(package ${PROJECT_BINARY_DIR}/python/tacodca)
set_target_properties(tacodca_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
# nanobind's own sources are not ours to warn of, or to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(base_voice ${PROJECT_SOURCE_DIR}/recipes/base-voice/en.safetensors)
if(SKBUILD)
  install(FILES ${base_voice} DESTINATION tacodca/voices COMPONENT python)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses COMPONENT python)
  return()
endif()

file(GLOB files CONFIGURE_DEPENDS tacodca/*.py tacodca/*.pyi tacodca/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${files})
  configure_file(${file} ${package} COPYONLY)
endforeach()
configure_file(${base_voice} ${package}/voices/en.safetensors COPYONLY)

tacodca_library(io io PNG::PNG PkgConfig::xxhash PkgConfig::utf8proc nlohmann_json::nlohmann_json)
tacodca_library(text text tacodca_io ${CMAKE_DL_LIBS})
tacodca_library(config config tacodca_audio tacodca_text tomlplusplus::tomlplusplus)
tacodca_library(data data tacodca_config)
tacodca_library(report report tacodca_io)
tacodca_library(ranks ranks tacodca_io)
if(mpi_FOUND)
  target_link_libraries(tacodca_ranks PRIVATE PkgConfig::mpi)
  target_compile_definitions(tacodca_ranks PRIVATE TACODCA_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
if(NOT TACODCA_TORCH)
  return()
endif()

tacodca_torch_library(amp amp tacodca_kernels)
tacodca_torch_library(model model tacodca_attention tacodca_data)
tacodca_torch_library(synth synth tacodca_amp tacodca_model)
tacodca_torch_library(eval eval tacodca_synth)
tacodca_torch_library(train train tacodca_eval tacodca_ranks tacodca_report)
tacodca_torch_library(bench bench tacodca_train)

find_package(CLI11 REQUIRED)
tacodca_sources(cli_sources cli)
add_executable(tacodca ${cli_sources})
# FFTW comes before LibTorch, whose MKL exports the same symbols.
target_link_libraries(tacodca PRIVATE PkgConfig::fftw tacodca_bench CLI11::CLI11)
target_compile_definitions(tacodca PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")
target_compile_options(tacodca PRIVATE -O0)  # No time is spent here, and it compiles twice as fast.
set_target_properties(tacodca PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET tacodca POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND tacodca manual man > tacodca.1
  COMMAND tacodca manual bash > tacodca.bash)

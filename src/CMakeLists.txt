tacodca_library(io io PNG::PNG PkgConfig::xxhash PkgConfig::utf8proc nlohmann_json::nlohmann_json)
tacodca_library(text text tacodca_io ${CMAKE_DL_LIBS})
tacodca_library(config config tacodca_audio tacodca_text tomlplusplus::tomlplusplus)
tacodca_library(data data tacodca_config)
if(NOT TACODCA_TORCH)
  return()
endif()

tacodca_torch_library(amp amp tacodca_kernels)
tacodca_torch_library(model model tacodca_attention tacodca_data)
tacodca_torch_library(synth synth tacodca_model)
tacodca_torch_library(eval eval tacodca_synth)
tacodca_torch_library(train train tacodca_amp tacodca_eval)

tacodca_sources(cli_sources cli)
add_executable(tacodca ${cli_sources})
# FFTW comes before LibTorch, whose MKL exports the same symbols.
target_link_libraries(tacodca PRIVATE PkgConfig::fftw tacodca_train CLI11::CLI11)
target_compile_definitions(tacodca PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")
target_compile_options(tacodca PRIVATE -O0)  # No time is spent here, and it compiles twice as fast.
set_target_properties(tacodca PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

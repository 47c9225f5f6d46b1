# tacodca_embed(NAME pattern...) lets the sources of tacodca_NAME include "FILE.inc", a string literal of FILE's text.
function(tacodca_embed name)
  file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  foreach(file ${files})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  target_include_directories(tacodca_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

tacodca_library(io io PkgConfig::xxhash PkgConfig::icu nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
tacodca_library(plot plot tacodca_io PNG::PNG Freetype::Freetype harfbuzz::shaping)
find_file(TACODCA_FONT_FILE DejaVuSans.ttf PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/TTF
  share/fonts/dejavu-sans-fonts DOC "DejaVu Sans, which is compiled in for the text in pictures" REQUIRED)
target_compile_definitions(tacodca_plot PRIVATE TACODCA_FONT_FILE="${TACODCA_FONT_FILE}")
configure_file(../recipes/base-voice/en.safetensors ${PROJECT_BINARY_DIR}/voices/en.safetensors COPYONLY)
tacodca_library(text "text;text/english" tacodca_io ZLIB::ZLIB ${CMAKE_DL_LIBS})
include(../scripts/cmake/english.cmake)
tacodca_library(documents text/documents tacodca_text)
target_link_libraries(tacodca_documents PRIVATE pugixml::pugixml cmark::gfm)
tacodca_library(config config tacodca_audio tacodca_text tomlplusplus::tomlplusplus)
tacodca_library(corpus "corpus;corpus/timed" tacodca_config tacodca_documents)
tacodca_library(data data tacodca_corpus)
tacodca_library(check check tacodca_data)
tacodca_library(segment corpus/segment tacodca_corpus)
target_compile_options(tacodca_segment PRIVATE -ftree-vectorize)  # For the Viterbi search, which -O2 leaves scalar.
tacodca_embed(segment corpus/segment/*.css)
tacodca_library(report report tacodca_io)
tacodca_embed(report report/*.html report/*.css report/*.js)
tacodca_library(distributed distributed tacodca_io)
if(mpi_FOUND)
  target_include_directories(tacodca_distributed SYSTEM PRIVATE ${mpi_INCLUDE_DIRS})
  target_link_directories(tacodca_distributed INTERFACE ${mpi_LIBRARY_DIRS})  # For the program's run path.
  target_compile_definitions(tacodca_distributed PRIVATE TACODCA_MPI="${mpi_soname}" OMPI_SKIP_MPICXX)
endif()
if(mpi_FOUND AND TACODCA_CUDA AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  target_include_directories(tacodca_distributed SYSTEM PRIVATE ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(tacodca_distributed PRIVATE ${NCCL_LIBRARY})
  target_compile_definitions(tacodca_distributed PRIVATE TACODCA_NCCL)
endif()
if(NOT TACODCA_TORCH)
  return()
endif()

add_subdirectory(backend)
tacodca_library(amp amp tacodca_kernels torch::cpu)
target_precompile_headers(tacodca_amp PRIVATE ops/torch.h)
tacodca_torch_library(ops ops tacodca_amp tacodca_io)
if(TACODCA_CUDA)
  target_sources(tacodca_ops PRIVATE $<TARGET_OBJECTS:tacodca_kernels_cuda>)
  target_link_libraries(tacodca_ops PRIVATE torch::cuda)
  set_source_files_properties(ops/device.cpp PROPERTIES COMPILE_DEFINITIONS TACODCA_CUDA SKIP_PRECOMPILE_HEADERS ON)
endif()

tacodca_torch_library(model "models;models/tacotron;models/tacotron2" tacodca_attention tacodca_data)
tacodca_torch_library(vocoders models/vocoders tacodca_model)
target_compile_options(tacodca_vocoders PRIVATE -ftree-vectorize)  # For the loops over samples.
add_subdirectory(onnx)
tacodca_torch_library(synth synth tacodca_vocoders tacodca_documents tacodca_plot)
tacodca_torch_library(eval eval tacodca_synth tacodca_check)
tacodca_torch_library(train train tacodca_ops tacodca_distributed tacodca_report)
tacodca_torch_library(tasks tasks tacodca_train tacodca_eval)
tacodca_torch_library(bench bench tacodca_tasks)

tacodca_library(serve serve tacodca_synth tacodca_report)
tacodca_embed(serve serve/*.html serve/*.css serve/*.js)
target_link_libraries(tacodca_serve PRIVATE httplib::httplib)
set_source_files_properties(serve/http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(tacodca_serve PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")
target_compile_options(tacodca_serve PRIVATE -Og)  # Little time is spent here, and cpp-httplib is slow to optimise.

tacodca_library(record record tacodca_serve tacodca_eval)
tacodca_embed(record record/*.html record/*.css record/*.js record/*.txt serve/page.css)
set_source_files_properties(record/page.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(tacodca_record PRIVATE -Og)  # Little time is spent here.

find_package(CLI11 REQUIRED)
tacodca_sources(cli_sources cli)
add_executable(tacodca ${cli_sources})
# FFTW comes before LibTorch, whose MKL exports the same symbols.
target_link_libraries(tacodca PRIVATE PkgConfig::fftw tacodca_bench tacodca_segment tacodca_record tacodca_onnx CLI11::CLI11)
target_compile_definitions(tacodca PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")
target_compile_options(tacodca PRIVATE -O1)  # Not -O0: LibTorch would start up on this file's std::string.
set_target_properties(tacodca PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET tacodca POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND tacodca manual man > tacodca.1
  COMMAND tacodca manual bash > tacodca.bash)

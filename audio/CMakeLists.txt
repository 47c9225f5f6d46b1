tacodca_library(audio . PkgConfig::sndfile PkgConfig::fftw soxr::soxr ${CMAKE_DL_LIBS})
target_include_directories(tacodca_audio SYSTEM PRIVATE ${AVFORMAT_INCLUDE_DIR})
target_compile_options(tacodca_audio PRIVATE -ftree-vectorize)  # For the Gaussians, which -O2 leaves scalar.

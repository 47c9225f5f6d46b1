tacodca_library(audio . PkgConfig::sndfile PkgConfig::fftw soxr::soxr ${CMAKE_DL_LIBS})
target_include_directories(tacodca_audio SYSTEM PRIVATE ${AVFORMAT_INCLUDE_DIR})
target_compile_options(tacodca_audio PRIVATE -ftree-vectorize -fno-math-errno)  # -O2 leaves the Gaussians and the pulses scalar.

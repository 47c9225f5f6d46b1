tacodca_library(audio . PkgConfig::sndfile PkgConfig::fftw soxr::soxr)
target_compile_options(tacodca_audio PRIVATE -ftree-vectorize)  # For the Gaussians, which -O2 leaves scalar.

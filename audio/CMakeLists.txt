tacodca_library(audio . PkgConfig::sndfile PkgConfig::fftw soxr::soxr)

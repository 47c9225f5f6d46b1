# The pinned conda-forge environment that scripts/setup makes in .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_generic*  # It has no MKL, whose licence does not go with FFTW's.
  - libblas=*=*openblas
  - libopenblas=0.3.34=openmp*  # This build starts no threads of its own.
  - gxx_linux-64=14
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  - ccache=4.14
  - libsndfile=1.2.2
  - ffmpeg=8.1
  - fftw=3.3.11
  - soxr=0.1.3
  - tomlplusplus=3.3.0
  - icu=78
  - nlohmann_json=3.12
  - cli11=2.7
  - fmt=12.1
  - xxhash=0.8.3
  - xsimd=14.2
  - libpng=1.6
  - freetype=2.14
  - libharfbuzz-devel=14
  - font-ttf-dejavu-sans-mono=2.37  # It holds DejaVu Sans.
  - zlib=1.3
  - cpp-httplib=0.43
  - pugixml=1.15
  - cmark-gfm=0.29
  - onnx=1.21  # For its schema. It must be built on the protobuf of LibTorch.
  - nanobind=2.12
  - gtest=1.18
  - openmpi=5.0
  # For the scripts that prepare corpora, and the tests of the program.
  - python=3.12
  - numpy
  - flite=2.3

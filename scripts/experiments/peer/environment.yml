# Where scripts/experiments/compare runs the peers: the same build of PyTorch's library that tacodca links.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.0=cpu_mkl*
  - pip

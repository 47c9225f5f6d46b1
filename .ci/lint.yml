# The linters, which scripts/lint installs in .cache/lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-format=22.1
  - clangxx=22.1
  - biome=2.4
  - ruff
  - shellcheck
  - mypy
  - numpy

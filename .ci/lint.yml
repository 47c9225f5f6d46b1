# The linters, which scripts/lint installs in .cache/lint.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  - clang-format=22.1
  - clangxx=22.1
  - ruff
  - shellcheck
  - mypy
  - numpy

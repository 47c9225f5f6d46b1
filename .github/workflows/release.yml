# For a tag vX.Y.Z, builds and tests the package and the wheels, and puts them in a draft release.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04  # It has conda on the PATH.
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: |
          grep -F "project(tacodca VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" src/python/pyproject.toml
      - run: scripts/test
      - run: .env/bin/cpack --config build/CPackConfig.cmake -B build/release
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.10
            3.11
            3.12
            3.13
            3.14
      - name: Build the wheels
        run: for python in python3.{10..14}; do "$python" -m pip wheel --no-deps --wheel-dir build/release ./src/python; done
      - run: scripts/checks/release build/release/*.tar.xz build/release/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/release/tacodca-*
          compression-level: 0
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: sha256sum tacodca-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes tacodca-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

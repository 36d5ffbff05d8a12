# Not yet run on any runner. The wheel that has been tested is that of scripts/wheel: see docs/install.md.
name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-24.04, triplet: x64-linux-dynamic, vcpkg: /host/usr/local/share/vcpkg}
          - {os: macos-14, triplet: arm64-osx-dynamic, vcpkg: $VCPKG_INSTALLATION_ROOT}
          - {os: windows-2022, triplet: x64-windows, vcpkg: "C:/vcpkg"}
    runs-on: ${{ matrix.os }}
    # The sources call POSIX, so this job shows what a port needs.
    continue-on-error: ${{ startsWith(matrix.os, 'windows') }}
    steps:
      - uses: actions/checkout@v4
      - uses: pypa/cibuildwheel@v3.2.1
        env:
          CIBW_BUILD: cp310-* cp311-* cp312-* cp313-*
          CIBW_ARCHS: native
          CIBW_SKIP: "*-musllinux_*"
          CIBW_BEFORE_ALL_LINUX: dnf install -y autoconf-archive libX11-devel nasm perl-core zip
          CIBW_BEFORE_ALL_MACOS: brew install autoconf-archive automake libtool libx11 nasm
          CIBW_ENVIRONMENT: >-
            CMAKE_TOOLCHAIN_FILE="${{ matrix.vcpkg }}/scripts/buildsystems/vcpkg.cmake"
            CMAKE_ARGS="-DVCPKG_MANIFEST_DIR=.github/wheels -DVCPKG_TARGET_TRIPLET=${{ matrix.triplet }}
            -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON"
          CIBW_TEST_COMMAND: python {project}/tests/package/use_wheel.py {project}/data
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

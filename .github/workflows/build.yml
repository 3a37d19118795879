name: build
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: tests/run --label-exclude slow

  # These two runners have no OpenGL 3.3 and no usable OpenCL device, so they only build.
  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: ./run --version

  msvc:
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - shell: cmd
        run: |
          call "%ProgramFiles%\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvars64.bat"
          set VCPKG_ROOT=%VCPKG_INSTALLATION_ROOT%
          cmake --preset vcpkg && cmake --build --preset vcpkg && cpack --config build-vcpkg/CPackConfig.cmake -B build-vcpkg
      - uses: actions/upload-artifact@v4
        with:
          name: embers-windows
          path: build-vcpkg/Embers-*.zip

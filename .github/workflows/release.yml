# Builds each platform's library on its own system, then the one jar. With the repository variable PUBLISH_TO set,
# a version tag also publishes it.
name: release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build against glibc 2.17
        run: ./dev cross linux-x86_64 linux-aarch64
      - uses: actions/upload-artifact@v4
        with:
          name: natives-linux
          path: build/natives
          if-no-files-found: error

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - name: Build for both processors
        run: |
          for arch in aarch64 x86_64; do
            rustup target add "$arch-apple-darwin"
            cargo build --lib --release --locked --target "$arch-apple-darwin"
            mkdir -p "build/natives/macos-$arch"
            cp "target/$arch-apple-darwin/release/libochre.dylib" "build/natives/macos-$arch/"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: natives-macos
          path: build/natives
          if-no-files-found: error

  windows:
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - name: Build without a dependency on the Visual C++ runtime
        env:
          RUSTFLAGS: -C target-feature=+crt-static
        run: |
          cargo build --lib --release --locked --target x86_64-pc-windows-msvc
          mkdir -p build/natives/windows-x86_64
          cp target/x86_64-pc-windows-msvc/release/ochre.dll build/natives/windows-x86_64/
      - uses: actions/upload-artifact@v4
        with:
          name: natives-windows
          path: build/natives
          if-no-files-found: error

  jar:
    needs: [linux, macos, windows]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          pattern: natives-*
          merge-multiple: true
          path: build/natives
      - name: Build the jar
        run: ./dev dist --from build/natives
      - name: Test the jar
        run: |
          sudo apt-get update
          sudo apt-get install --yes pocl-opencl-icd
          ./dev gradle -Pnatives=build/natives test
      - uses: actions/upload-artifact@v4
        with:
          name: jar
          path: build/dist/*.jar
          if-no-files-found: error
      - name: Publish
        if: github.ref_type == 'tag' && vars.PUBLISH_TO != ''
        env:
          PUBLISH_TO: ${{ vars.PUBLISH_TO }}
          ORG_GRADLE_PROJECT_projectUrl: ${{ github.server_url }}/${{ github.repository }}
          ORG_GRADLE_PROJECT_publishUser: ${{ secrets.PUBLISH_USER }}
          ORG_GRADLE_PROJECT_publishPassword: ${{ secrets.PUBLISH_PASSWORD }}
          ORG_GRADLE_PROJECT_signingKey: ${{ secrets.SIGNING_KEY }}
          ORG_GRADLE_PROJECT_signingPassword: ${{ secrets.SIGNING_PASSWORD }}
        run: |
          if ! grep -qxF "version=${GITHUB_REF_NAME#v}" gradle.properties; then
            echo "The tag is not the version in gradle.properties" >&2
            exit 1
          fi
          ./dev dist --from build/natives --publish "$PUBLISH_TO"

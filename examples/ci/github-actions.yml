# Copy to .github/workflows/gpufault.yml, and set the repository variable GPUFAULT_GIT_URL.
# It sweeps a CMake project's tests in four shards, with no GPU, and shows findings as code
# scanning alerts.
name: gpufault

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  DEBIAN_FRONTEND: noninteractive
  # Ubuntu 24.04's GCC 13 can build gpufault, but its CMake is too old.
  PIPX_BIN_DIR: /usr/local/bin
  PACKAGES: >-
    ca-certificates git g++ pkg-config pipx libglib2.0-dev libjansson-dev libdw-dev
    libzydis-dev libzstd-dev liblz4-dev libblis-serial-dev

jobs:
  build:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && echo "$PACKAGES" | xargs apt-get install -y && pipx install cmake
      - uses: actions/checkout@v7
      - name: Build gpufault and the project
        env:
          GPUFAULT_GIT_URL: ${{ vars.GPUFAULT_GIT_URL }}
        run: |
          git clone --depth 1 "$GPUFAULT_GIT_URL" /tmp/gpufault
          cmake -S /tmp/gpufault -B /tmp/gpufault/build -DGPUFAULT_BUILD_TESTS=OFF
          cmake --build /tmp/gpufault/build --parallel 4
          cmake --install /tmp/gpufault/build --prefix "$PWD/.gpufault"
          cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
          cmake --build build --parallel 4
          tar -cf built.tar .gpufault build
      # Every shard must sweep the very same build.
      - uses: actions/upload-artifact@v7
        with:
          name: built
          path: built.tar

  sweep:
    needs: build
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - run: apt-get update && echo "$PACKAGES" | xargs apt-get install -y && pipx install cmake
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: built
      - run: tar -xf built.tar
      - name: Sweep
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # The merged report decides on findings, which are status 1, and on gaps.
        run: |
          .gpufault/bin/gpufault sweep --ctest build --shard "$SHARD/$SHARDS" \
            --allow-incomplete --json "shard-$SHARD.json" || test $? -eq 1
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  report:
    needs: sweep
    # A skipped job would count as a pass, so this one runs even if a shard failed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: ubuntu:24.04
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - run: apt-get update && echo "$PACKAGES" | xargs apt-get install -y
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: tar -xf built.tar
      - name: Merge
        # To fail on new findings only, add: --accepted gpufault-accepted.json
        run: .gpufault/bin/gpufault report shard-*.json --sarif gpufault.sarif --html gpufault.html
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: gpufault.sarif
          category: gpufault
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: error-path-coverage
          path: gpufault.html

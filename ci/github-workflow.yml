# Records once, replays on an NVIDIA and an AMD runner, and publishes the report.
# Copy it to .github/workflows/. docs/reference/ci.md says what the runners need.
name: Compare across vendors

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

env:
  OMPRR: prefix/bin/omprr

jobs:
  record:
    runs-on: [self-hosted, linux, x64]
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          ./bazelw run //:install -- prefix
          ./bazelw build //corpus:shock_tube --//corpus:gpus=sm_80,sm_90,gfx90a,gfx942
      - name: Record
        run: ci/pipeline.sh record hardware host capture.omprr --launches all -- bazel-bin/corpus/shock_tube
      # An artifact loses its files' modes, and an archive keeps them.
      - run: tar -c -f recorded.tar prefix capture.omprr
      - uses: actions/upload-artifact@v4
        with:
          name: recorded
          path: recorded.tar

  replay:
    needs: record
    strategy:
      fail-fast: false
      matrix:
        include:
          - {backend: cuda, runner: nvidia}
          - {backend: hsa, runner: amd}
    runs-on: [self-hosted, linux, x64, "${{ matrix.runner }}"]
    env:
      BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: recorded
      - run: tar -x -f recorded.tar
      - name: Replay
        run: ci/pipeline.sh replay hardware "$BACKEND" capture.omprr "results/$BACKEND.omprr" --repetitions 3
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: result-${{ matrix.backend }}
          path: results

  compare:
    needs: [record, replay]
    # A replay that differs fails, and that is when the report is wanted.
    if: ${{ !cancelled() && needs.record.result == 'success' }}
    runs-on: [self-hosted, linux, x64]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: recorded
      - uses: actions/download-artifact@v4
        with:
          pattern: result-*
          merge-multiple: true
          path: results
      - run: tar -x -f recorded.tar
      - name: Compare
        run: ci/pipeline.sh compare hardware cuda,hsa capture.omprr results
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: results/report.*

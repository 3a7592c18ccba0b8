exports_files([
    "replay_test.sh",
    "toolchain.sh",
])

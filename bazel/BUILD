exports_files(["toolchain.sh"])

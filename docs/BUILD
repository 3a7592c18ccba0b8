exports_files(["reference/bitwise.md"])

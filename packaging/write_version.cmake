# Writes OUTPUT, which tells find_package that VERSION can stand in for any earlier one.
include(CMakePackageConfigHelpers)

set(CMAKE_SIZEOF_VOID_P 8)
write_basic_package_version_file("${OUTPUT}" VERSION "${VERSION}" COMPATIBILITY AnyNewerVersion)

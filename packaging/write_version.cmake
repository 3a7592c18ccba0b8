# Writes OUTPUT, which tells find_package what VERSION can stand in for.
include(CMakePackageConfigHelpers)

set(CMAKE_SIZEOF_VOID_P 8)
set(compatibility SameMajorVersion)
if(VERSION VERSION_LESS 1)
  set(compatibility SameMinorVersion)
endif()
write_basic_package_version_file("${OUTPUT}" VERSION "${VERSION}" COMPATIBILITY ${compatibility})

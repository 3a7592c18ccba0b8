# Defines omprr::recorder, which is libomprr.so and omprr.h, the command
# omprr::omprr, and the function omprr_add_replay_test.

# The real path, because /lib can be a link to /usr/lib.
get_filename_component(_omprr_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_omprr_prefix "${_omprr_prefix}/../../.." ABSOLUTE)

if(NOT TARGET omprr::recorder)
  add_library(omprr::recorder SHARED IMPORTED)
  set_target_properties(omprr::recorder PROPERTIES
    IMPORTED_LOCATION "${_omprr_prefix}/lib/libomprr.so"
    IMPORTED_SONAME libomprr.so
    INTERFACE_INCLUDE_DIRECTORIES "${_omprr_prefix}/include")
  add_executable(omprr::omprr IMPORTED)
  set_target_properties(omprr::omprr PROPERTIES
    IMPORTED_LOCATION "${_omprr_prefix}/bin/omprr")
endif()
set_property(GLOBAL PROPERTY omprr_prefix "${_omprr_prefix}")
unset(_omprr_prefix)

include("${CMAKE_CURRENT_LIST_DIR}/omprr-replay-test.cmake")

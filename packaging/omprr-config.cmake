# Defines omprr::recorder: libomprr.so and omprr.h.

# The real path, because /lib can be a link to /usr/lib.
get_filename_component(_omprr_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_omprr_prefix "${_omprr_prefix}/../../.." ABSOLUTE)

if(NOT TARGET omprr::recorder)
  add_library(omprr::recorder SHARED IMPORTED)
  set_target_properties(omprr::recorder PROPERTIES
    IMPORTED_LOCATION "${_omprr_prefix}/lib/libomprr.so"
    IMPORTED_SONAME libomprr.so
    INTERFACE_INCLUDE_DIRECTORIES "${_omprr_prefix}/include")
endif()
unset(_omprr_prefix)

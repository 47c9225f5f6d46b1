# httplib::httplib, for the server. conda-forge has one header and a CMake package; Debian has a shared library,
# whose pkg-config file gives the definitions that it was compiled with.
find_package(httplib CONFIG QUIET)
if(NOT TARGET httplib::httplib)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib>=0.11)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
endif()

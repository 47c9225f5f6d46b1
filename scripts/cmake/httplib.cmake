# httplib::httplib, for the server. Debian has a shared library, whose pkg-config file gives the definitions that it
# was compiled with. conda-forge has one header; its CMake package would bring in OpenSSL, which is not used.
pkg_check_modules(httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11)
if(httplib_FOUND)
  add_library(httplib::httplib ALIAS PkgConfig::httplib)
else()
  find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE ${HTTPLIB_INCLUDE_DIR})
  target_link_libraries(httplib::httplib INTERFACE Threads::Threads)
endif()

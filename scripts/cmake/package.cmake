# Three components. `program` and `runtime`, the shared libraries that it loads, make a package that needs
# nothing installed. `library` is for find_package(tacodca).

set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/tacodca)
# The old kind of path, because it also serves the libraries that those load.
target_link_options(tacodca PRIVATE LINKER:--disable-new-dtags)

# install(TARGETS) would pad the built program's path with empty entries, and those mean the working folder.
# So it is installed as a file, and a folder of the build makes room for the path that it then gets.
set_property(TARGET tacodca APPEND PROPERTY BUILD_RPATH "$ORIGIN/CMakeFiles/${runtime_folder}")
add_executable(built_program IMPORTED)
set_target_properties(built_program PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/tacodca)
install(IMPORTED_RUNTIME_ARTIFACTS built_program RUNTIME_DEPENDENCY_SET loaded RUNTIME COMPONENT program)
install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/tacodca\"
                NEW_RPATH \"$ORIGIN/../${runtime_folder}\")" COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/tacodca.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ${PROJECT_BINARY_DIR}/tacodca.bash RENAME tacodca
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(PROGRAMS scripts/convert DESTINATION ${CMAKE_INSTALL_DATADIR}/tacodca/scripts COMPONENT program)
install(DIRECTORY scripts/conversion DESTINATION ${CMAKE_INSTALL_DATADIR}/tacodca/scripts COMPONENT program
  FILES_MATCHING PATTERN "*.py")
install(DIRECTORY recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/tacodca COMPONENT program
  PATTERN "*.safetensors" EXCLUDE)
set(voices ${CMAKE_INSTALL_DATADIR}/tacodca/voices)
foreach(component program library)
  install(FILES recipes/base-voice/en.safetensors DESTINATION ${voices} COMPONENT ${component})
endforeach()
target_compile_definitions(tacodca_synth INTERFACE "$<INSTALL_INTERFACE:TACODCA_INSTALLED_VOICES=\"$<INSTALL_PREFIX>/${voices}\">")
install(FILES README.md LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY docs TYPE DOC COMPONENT program)

if(mpi_FOUND)
  add_library(open_mpi SHARED IMPORTED)
  set_target_properties(open_mpi PROPERTIES IMPORTED_LOCATION ${mpi_file} IMPORTED_SONAME ${mpi_soname})
  install(IMPORTED_RUNTIME_ARTIFACTS open_mpi RUNTIME_DEPENDENCY_SET loaded
    LIBRARY DESTINATION ${runtime_folder} COMPONENT runtime)
endif()
# Like Open MPI, FFmpeg is loaded by name.
add_library(avformat SHARED IMPORTED)
set_target_properties(avformat PROPERTIES IMPORTED_LOCATION ${avformat_file} IMPORTED_SONAME ${avformat_soname})
install(IMPORTED_RUNTIME_ARTIFACTS avformat RUNTIME_DEPENDENCY_SET loaded
  LIBRARY DESTINATION ${runtime_folder} COMPONENT runtime)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)  # Or each of conda's paths with a doubled slash gets a warning.
endif()
install(RUNTIME_DEPENDENCY_SET loaded
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|util|resolv|mvec|cuda)\\.so)"
  DIRECTORIES ${torch_library_dir}
  LIBRARY DESTINATION ${runtime_folder} COMPONENT runtime)
# MKL opens one of these by name, to suit the processor.
file(GLOB mkl_kernels ${torch_library_dir}/libmkl_def.so.* ${torch_library_dir}/libmkl_avx*.so.*
  ${torch_library_dir}/libmkl_mc3.so.* ${torch_library_dir}/libmkl_vml_*.so.*)
install(FILES ${mkl_kernels} DESTINATION ${runtime_folder} COMPONENT runtime)

# tacodca_synth, and all of ours that it links.
set(libraries "")
set(pending tacodca_synth)
while(pending)
  list(POP_FRONT pending library)
  if(NOT library IN_LIST libraries)
    list(APPEND libraries ${library})
    get_target_property(linked ${library} INTERFACE_LINK_LIBRARIES)
    list(FILTER linked INCLUDE REGEX "^tacodca_")
    list(APPEND pending ${linked})
  endif()
endwhile()
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tacodca)
install(TARGETS ${libraries} EXPORT targets ARCHIVE COMPONENT library)
install(EXPORT targets NAMESPACE tacodca:: DESTINATION ${cmake_folder} COMPONENT library)
install(DIRECTORY src/tacodca TYPE INCLUDE COMPONENT library)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(tacodca-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(scripts/cmake/tacodca-config.cmake tacodca-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tacodca-config.cmake scripts/cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/tacodca-config-version.cmake DESTINATION ${cmake_folder} COMPONENT library)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME tacodca-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)

# Three components. `program` and `runtime`, the shared libraries that it loads, make a package that needs
# nothing installed. `library` is for find_package(tacodca).

set(installed "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}")  # As the install script reads it.
set(runtime_folder ${CMAKE_INSTALL_LIBDIR}/tacodca)
# The old kind of path, because it also serves the libraries that those load.
target_link_options(tacodca PRIVATE LINKER:--disable-new-dtags)

# install(TARGETS) would pad the built program's path with empty entries, and those mean the working folder.
# So it is installed as a file, and a folder of the build makes room for the path that it then gets.
set_property(TARGET tacodca APPEND PROPERTY BUILD_RPATH "$ORIGIN/CMakeFiles/${runtime_folder}")
install(PROGRAMS $<TARGET_FILE:tacodca> TYPE BIN COMPONENT program)
install(CODE "set(program \"${installed}/${CMAKE_INSTALL_BINDIR}/tacodca\")
              file(RPATH_SET FILE \"\${program}\" NEW_RPATH \"$ORIGIN/../${runtime_folder}\")
              execute_process(COMMAND \"${CMAKE_STRIP}\" \"\${program}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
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

# Only conda-forge's LibTorch for the CPU comes without MKL, whose licence does not go with FFTW's.
file(GLOB torch_without_mkl ${torch_library_dir}/../conda-meta/libtorch-*-cpu_generic*)
option(TACODCA_PRIVATE_PACKAGE "Make a package for your own use, even if a notice is missing" OFF)
if(torch_without_mkl AND NOT TACODCA_PRIVATE_PACKAGE)
  set(strict --strict)
else()
  set(name_suffix -private)
endif()
tacodca_bundle(runtime package tacodca "${installed}/${runtime_folder}" "${installed}/${CMAKE_INSTALL_DOCDIR}"
  ${avformat_path} ${mpi_path} ${strict})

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

set(CPACK_GENERATOR TXZ)
set(CPACK_COMPRESSION_LEVEL 9)
set(CPACK_THREADS 0)
set(CPACK_PACKAGE_FILE_NAME tacodca-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}${name_suffix})
include(CPack)

# What the libraries link. The installed package includes this file too.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3 fftw3f)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc>=70 icu-i18n)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_package(Freetype REQUIRED)
find_package(PNG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(pugixml REQUIRED)

# Markdown. The extensions, which read tables, have no pkg-config file.
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark-gfm)
find_library(CMARK_EXTENSIONS_LIBRARY cmark-gfm-extensions HINTS ${cmark_LIBRARY_DIRS} REQUIRED)
add_library(cmark::gfm INTERFACE IMPORTED)
target_link_libraries(cmark::gfm INTERFACE ${CMARK_EXTENSIONS_LIBRARY} PkgConfig::cmark)

# Not every build of soxr ships a pkg-config file.
find_library(SOXR_LIBRARY soxr REQUIRED)
find_path(SOXR_INCLUDE_DIR soxr.h REQUIRED)
add_library(soxr::soxr UNKNOWN IMPORTED)
set_target_properties(soxr::soxr PROPERTIES
  IMPORTED_LOCATION ${SOXR_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${SOXR_INCLUDE_DIR})

# conda-forge's harfbuzz.pc names a folder of GLib's that is not installed with it.
find_library(HARFBUZZ_LIBRARY harfbuzz REQUIRED)
find_path(HARFBUZZ_INCLUDE_DIR hb.h PATH_SUFFIXES harfbuzz REQUIRED)
add_library(harfbuzz::shaping UNKNOWN IMPORTED)
set_target_properties(harfbuzz::shaping PROPERTIES
  IMPORTED_LOCATION ${HARFBUZZ_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${HARFBUZZ_INCLUDE_DIR})

if(TACODCA_TORCH)
  find_package(OpenMP REQUIRED COMPONENTS CXX)

  # Found by hand: the TorchConfig.cmake of PyTorch's wheel demands a CUDA toolkit even for CPU work.
  find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
  cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_library_dir)
  find_library(TORCH_C10_LIBRARY c10 HINTS ${torch_library_dir} REQUIRED)
  find_path(TORCH_INCLUDE_DIR ATen/ATen.h HINTS ${torch_library_dir}/../include REQUIRED)
  set(torch_version_header ${TORCH_INCLUDE_DIR}/torch/headeronly/version.h)
  if(EXISTS ${torch_version_header})
    file(STRINGS ${torch_version_header} torch_version REGEX "define TORCH_VERSION_M(AJ|IN)OR")
    string(REGEX REPLACE "[^0-9]+([0-9]+)[^0-9]+([0-9]+)" "\\1.\\2" torch_version "${torch_version}")
  endif()
  if(NOT torch_version VERSION_GREATER_EQUAL 2.10)
    message(FATAL_ERROR "The LibTorch in ${torch_library_dir} is older than 2.10. "
                        "Put a newer one on CMAKE_PREFIX_PATH, or run scripts/setup.")
  endif()

  add_library(torch::cpu INTERFACE IMPORTED)
  target_include_directories(torch::cpu INTERFACE
    ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
  target_link_libraries(torch::cpu INTERFACE ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY} OpenMP::OpenMP_CXX)
  # The wheel carries the headers of its own fmt, which hide the system's, and no library for them.
  if(EXISTS ${TORCH_INCLUDE_DIR}/fmt AND NOT EXISTS ${torch_library_dir}/libfmt.so)
    target_compile_definitions(torch::cpu INTERFACE FMT_HEADER_ONLY=1)
  endif()

  if(TACODCA_CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    find_library(TORCH_CUDA_LIBRARY torch_cuda PATHS ${torch_library_dir} NO_DEFAULT_PATH)
    find_library(TORCH_C10_CUDA_LIBRARY c10_cuda PATHS ${torch_library_dir} NO_DEFAULT_PATH)
    if(NOT TORCH_CUDA_LIBRARY OR NOT TORCH_C10_CUDA_LIBRARY)
      message(FATAL_ERROR "The LibTorch in ${torch_library_dir} has no CUDA. Run scripts/setup --cuda.")
    endif()
    # A wheel brings the CUDA libraries that it was built for, and those must be the ones loaded.
    file(GLOB wheel_folders ${torch_library_dir}/../../nvidia/*/lib)
    foreach(name cudart cublas)
      find_library(TORCH_${name}_LIBRARY NAMES lib${name}.so.${CUDAToolkit_VERSION_MAJOR} ${name} NAMES_PER_DIR
        HINTS ${wheel_folders} ${torch_library_dir} ${CUDAToolkit_LIBRARY_DIR} REQUIRED)
    endforeach()
    add_library(torch::cuda INTERFACE IMPORTED)
    target_include_directories(torch::cuda INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_options(torch::cuda INTERFACE LINKER:--disable-new-dtags)  # Ahead of LD_LIBRARY_PATH.
    # Nothing calls torch_cuda by name: it registers its operations when it is loaded.
    target_link_libraries(torch::cuda INTERFACE -Wl,--push-state,--no-as-needed ${TORCH_CUDA_LIBRARY} -Wl,--pop-state
      ${TORCH_C10_CUDA_LIBRARY} ${TORCH_cudart_LIBRARY} ${TORCH_cublas_LIBRARY})
  endif()
endif()

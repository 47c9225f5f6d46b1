# ONNX's own schema, from conda-forge's Python package or Debian's libonnx-dev.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib/python3*/site-packages OUTPUT_VARIABLE patterns)
file(GLOB site_packages ${patterns} /usr/include)
find_path(ONNX_SCHEMA_DIR onnx.proto PATHS ${site_packages} PATH_SUFFIXES onnx NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_package(protobuf CONFIG QUIET)  # Only this knows of abseil, which newer versions need.
if(NOT protobuf_FOUND)
  # PyTorch's wheel has the compiler and the headers of an old protobuf, and no library for them.
  cmake_path(GET TORCH_CPU_LIBRARY PARENT_PATH torch_libraries)
  if(NOT EXISTS ${torch_libraries}/libprotobuf.so)
    cmake_path(GET torch_libraries PARENT_PATH torch_root)
    list(APPEND CMAKE_IGNORE_PATH ${torch_root}/bin ${torch_root}/include ${torch_root}/lib)
  endif()
  find_package(Protobuf MODULE REQUIRED)
endif()
add_custom_command(OUTPUT onnx.pb.cc onnx.pb.h DEPENDS ${ONNX_SCHEMA_DIR}/onnx.proto
  COMMAND protobuf::protoc --proto_path=${ONNX_SCHEMA_DIR} --cpp_out=. onnx.proto)

# This is a library of its own because PyTorch's wheel carries the headers of another protobuf.
tacodca_library(onnx_graph graph)
target_sources(tacodca_onnx_graph PRIVATE onnx.pb.cc)
set_source_files_properties(onnx.pb.cc PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(tacodca_onnx_graph SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tacodca_onnx_graph PRIVATE protobuf::libprotobuf)
target_compile_options(tacodca_onnx_graph PRIVATE -Og)  # Little time is spent here, and the schema is slow to optimise.

tacodca_torch_library(onnx . tacodca_vocoders tacodca_onnx_graph)
target_compile_definitions(tacodca_onnx PRIVATE TACODCA_VERSION="${PROJECT_VERSION}")

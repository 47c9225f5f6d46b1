option(TACODCA_SANITIZE_KERNELS "Build the tests of the GPU's kernels with ASan and UBSan" ON)

find_package(GTest REQUIRED)
include(GoogleTest)

# tacodca_test(NAME FOLDERS folder... LIBRARIES library...) makes the binary NAME_tests.
function(tacodca_test name)
  cmake_parse_arguments(arg "" "" "FOLDERS;LIBRARIES" ${ARGN})
  tacodca_sources(sources "${arg_FOLDERS}")
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE tacodca_options ${arg_LIBRARIES} GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE TACODCA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name}_tests PRIVATE -O0)  # Tests compile in half the time.
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
endfunction()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/voices ${CMAKE_CURRENT_BINARY_DIR}/voices SYMBOLIC)  # For builtin:en.

foreach(part audio io plot text config)
  tacodca_test(${part} FOLDERS ${part} LIBRARIES tacodca_${part})
endforeach()
tacodca_test(report FOLDERS report LIBRARIES tacodca_report tacodca_plot)
tacodca_test(documents FOLDERS text/documents LIBRARIES tacodca_documents)
tacodca_test(corpus FOLDERS corpus check corpus/timed data LIBRARIES tacodca_check)
tacodca_test(segment FOLDERS corpus/segment LIBRARIES tacodca_segment tacodca_check)
if(NOT TACODCA_TORCH)
  return()
endif()

tacodca_test(torch FOLDERS attention amp ops models synth eval train tasks LIBRARIES PkgConfig::fftw tacodca_tasks)
target_precompile_headers(torch_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/ops/torch.h <gtest/gtest.h>)

tacodca_test(serve FOLDERS serve LIBRARIES PkgConfig::fftw tacodca_serve)
tacodca_test(narration FOLDERS synth/narration LIBRARIES PkgConfig::fftw tacodca_synth)

tacodca_test(gpu FOLDERS gpu LIBRARIES PkgConfig::fftw tacodca_tasks)
tacodca_reuse_header(gpu_tests torch_tests)
if(TACODCA_CUDA)
  target_link_libraries(gpu_tests PRIVATE torch::cuda)
  set_source_files_properties(gpu/training_test.cpp PROPERTIES COMPILE_DEFINITIONS TACODCA_CUDA)
endif()

# What a GPU runs, on an emulated block.
tacodca_test(kernel FOLDERS backend LIBRARIES tacodca_kernels)
target_sources(kernel_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/backend/scan_loop.cpp)
if(TACODCA_SANITIZE_KERNELS)
  target_compile_options(kernel_tests PRIVATE -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(kernel_tests PRIVATE -fsanitize=address,undefined)
endif()

add_executable(control_trainer EXCLUDE_FROM_ALL regression/control/main.cpp)
target_link_libraries(control_trainer PRIVATE PkgConfig::fftw tacodca_tasks)
tacodca_reuse_header(control_trainer tacodca_amp)

# These run the program itself, on the CPU.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(environment TACODCA=$<TARGET_FILE:tacodca> TACODCA_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1 CUDA_VISIBLE_DEVICES=-1)
if(mpi_FOUND)
  find_program(TACODCA_MPIRUN NAMES mpirun.openmpi mpirun REQUIRED)
  list(APPEND environment TACODCA_MPIRUN=${TACODCA_MPIRUN})
  add_test(NAME ToyModel.OnTwoRanks COMMAND ${TACODCA_MPIRUN} --allow-run-as-root --oversubscribe --bind-to none -n 2
    $<TARGET_FILE:torch_tests> --gtest_filter=ToyModel.RanksTakeTheStepsOfOne)
  set_tests_properties(ToyModel.OnTwoRanks PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1 FAIL_REGULAR_EXPRESSION SKIPPED)
endif()
foreach(module regression.test_alignment regression.test_models regression.test_ordinary_writing regression.test_speakers cli.test_regression_gate cli.test_commands cli.test_long_runs cli.test_lost_work cli.test_inputs cli.test_outputs cli.test_settings cli.test_ranks
               cli.test_stored_formats cli.test_stored_flite cli.test_ljspeech cli.test_speaking cli.test_documents cli.test_conversion cli.test_vocoder cli.test_base_voice cli.test_pinned_sound cli.test_arrays cli.test_strangers_corpus cli.test_fine_tuning cli.test_postnet_stage corpus.test_corpus_commands
               gpu.test_benchmark serve.test_http serve.test_replies serve.test_wyoming serve.test_clients serve.test_page record.test_requests record.test_page
               cli.test_onnx cli.test_onnx_hosts
               package.test_installed package.test_bundle)
  add_test(NAME ${module} COMMAND Python3::Interpreter -m unittest -v ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${module} PROPERTIES ENVIRONMENT "${environment}" COST 100 TIMEOUT 3600)
endforeach()
set_tests_properties(cli.test_ranks PROPERTIES SKIP_REGULAR_EXPRESSION "built without Open MPI")
set_tests_properties(package.test_bundle PROPERTIES SKIP_REGULAR_EXPRESSION "not one to pass on")
set_tests_properties(cli.test_onnx cli.test_onnx_hosts PROPERTIES SKIP_REGULAR_EXPRESSION "skipped .*are not run")
set_tests_properties(serve.test_clients serve.test_page record.test_page PROPERTIES SKIP_REGULAR_EXPRESSION "skipped .*(is|are) not run")

if(TARGET tacodca_python)
  get_directory_property(interpreter DIRECTORY ${PROJECT_SOURCE_DIR}/src/python DEFINITION Python_EXECUTABLE)
  foreach(module python.test_package python.test_research python.test_roads)
    add_test(NAME ${module} COMMAND ${interpreter} -m unittest -v ${module}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${module} PROPERTIES
      ENVIRONMENT "${environment};PYTHONPATH=${PROJECT_BINARY_DIR}/python" TIMEOUT 600)
  endforeach()
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Runs scripts/bundling when COMPONENT is installed. KIND is package or wheel. What follows DOCUMENTS is passed on:
# the libraries that TARGET opens by name, and then any options.
function(tacodca_bundle component kind target folder documents)
  set(words ${Python3_EXECUTABLE} -B -m bundling ${kind} $<TARGET_FILE:${target}> ${ARGN} --to ${folder}
    --documents ${documents} --environment ${torch_library_dir}/.. --strip ${CMAKE_STRIP})
  list(JOIN words "\" \"" command)
  install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" -E env \"PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts\"
                  \"${command}\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT ${component})
endfunction()

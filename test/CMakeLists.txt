add_subdirectory(fuzz)

foreach(tool lit FileCheck not split-file)
  find_program(HMPPC_${tool} ${tool} PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
  if(NOT HMPPC_${tool})
    message(STATUS "No 'check' target: LLVM's ${tool} is missing (Debian has it in llvm-22-tools)")
    return()
  endif()
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check
  COMMAND ${HMPPC_lit} -sv --output ${CMAKE_CURRENT_BINARY_DIR}/results.json
          ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
add_dependencies(check hmppc)

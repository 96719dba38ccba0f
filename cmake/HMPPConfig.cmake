# find_package(HMPP) gives the compiler HMPP::hmppc, its library HMPP::runtime, and
#
#   hmpp_enable(<target> [OPTIONS <option of hmppc>...])
#
# which compiles the target's C, C++ and Fortran through the one and links it with the other.

if(NOT TARGET HMPP::hmppc)
  get_filename_component(_hmpp_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(HMPP::hmppc IMPORTED GLOBAL)
  set_target_properties(HMPP::hmppc PROPERTIES IMPORTED_LOCATION "${_hmpp_prefix}/bin/hmppc")
  add_library(HMPP::runtime INTERFACE IMPORTED GLOBAL)
  target_include_directories(HMPP::runtime INTERFACE "${_hmpp_prefix}/include")
  target_link_libraries(HMPP::runtime INTERFACE
    "${_hmpp_prefix}/lib/libhmppemu.a" "${_hmpp_prefix}/lib/libhmpprt.a"
    "${_hmpp_prefix}/lib/libhmppfibers.a" stdc++ dl m pthread)
  unset(_hmpp_prefix)
endif()

function(hmpp_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hmpp_enable: expected OPTIONS before '${arg_UNPARSED_ARGUMENTS}'")
  endif()
  get_target_property(hmppc HMPP::hmppc IMPORTED_LOCATION)
  find_package(OpenMP QUIET)
  set(libraries HMPP::runtime)
  foreach(language C CXX Fortran)
    get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER
                 "${hmppc}" ${arg_OPTIONS} ${launcher})
    # Not OpenMP's target, whose options would wake the program's own `omp` lines.
    list(APPEND libraries ${OpenMP_${language}_LIBRARIES})
  endforeach()
  add_dependencies(${target} HMPP::hmppc)
  # As properties, since a target takes only one of target_link_libraries' two forms.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  list(TRANSFORM libraries REPLACE ".+" "$<LINK_ONLY:\\0>")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
endfunction()

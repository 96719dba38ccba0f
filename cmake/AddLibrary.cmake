# hmppc_add_library(<Name> [USES lib...] [PRIVATELY_USES lib...]) builds every source of the
# current folder as hmppc<Name>.
function(hmppc_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATELY_USES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hmppc${name} STATIC ${sources})
  target_include_directories(hmppc${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hmppc${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATELY_USES})
endfunction()

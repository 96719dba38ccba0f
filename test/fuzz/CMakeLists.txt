# Always compiled, so that it keeps up with the parser.
add_library(hmppcFuzzHarness OBJECT FuzzDirectives.cpp)
target_link_libraries(hmppcFuzzHarness PRIVATE hmppcDirective)

option(HMPPC_FUZZ "Build fuzz-directives, which needs Clang and its sanitizers' libraries" OFF)
if(HMPPC_FUZZ)
  # The parser is compiled again, so that nothing else in the tree is instrumented.
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(fuzz-directives FuzzDirectives.cpp $<TARGET_PROPERTY:hmppcDirective,SOURCES>)
  target_compile_options(fuzz-directives PRIVATE ${sanitizers} -O1 -gline-tables-only -UNDEBUG)
  target_link_options(fuzz-directives PRIVATE ${sanitizers})
  target_link_libraries(fuzz-directives PRIVATE hmppcSupport)
endif()

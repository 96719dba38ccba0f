hmppc_add_library(FrontendFortran USES hmppcFrontendCommon PRIVATELY_USES hmppcTransform)

if(NOT HMPPC_HAS_FLANG)
  target_sources(hmppcFrontendFortran PRIVATE Flang/Absent.cpp)
  return()
endif()

add_library(hmppcFlang OBJECT Flang/Analyse.cpp Flang/Expressions.cpp Flang/Statements.cpp
                              Flang/Symbols.cpp)
target_link_libraries(hmppcFlang PRIVATE hmppcFrontendCommon hmppc::flang)
target_compile_definitions(hmppcFlang PRIVATE HMPPC_FLANG_MODULES="${HMPPC_FLANG_MODULES}")
# flang's headers are not valid C++20. Both compilers take designated initialisers all the same.
set_target_properties(hmppcFlang PROPERTIES CXX_STANDARD 17)
target_compile_options(hmppcFlang PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-c++20-designator>)
# Optimising flang's templates takes minutes, and would save milliseconds.
target_compile_options(hmppcFlang PRIVATE -O0)
target_precompile_headers(hmppcFlang PRIVATE <flang/Evaluate/tools.h> <flang/Semantics/tools.h>
                          <flang/Parser/parse-tree-visitor.h>)
target_link_libraries(hmppcFrontendFortran PRIVATE hmppcFlang hmppc::flang)

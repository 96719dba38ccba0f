hmppc_add_library(Driver USES hmppcEmit hmppcFrontendC hmppcFrontendFortran hmppcLower hmppcReport
                  PRIVATELY_USES hmppc::clang)
set_property(SOURCE Options.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS HMPPC_VERSION="${PROJECT_VERSION}")
set_property(SOURCE ClangArguments.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS HMPPC_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

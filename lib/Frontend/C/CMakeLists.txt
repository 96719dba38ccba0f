hmppc_add_library(FrontendC USES hmppcFrontendCommon PRIVATELY_USES hmppcAnalysis hmppc::clang)

# The compiler carries DeviceLibrary.c as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS DeviceLibrary.c)
file(READ DeviceLibrary.c device_library)
file(CONFIGURE OUTPUT DeviceLibrary.inc CONTENT "R\"library(@device_library@)library\"" @ONLY)
set_source_files_properties(ImportLibrary.cpp PROPERTIES INCLUDE_DIRECTORIES
                                                         ${CMAKE_CURRENT_BINARY_DIR})

# Parsing Clang's headers would take half of this library's build, and of clang-tidy's run on it.
target_precompile_headers(hmppcFrontendC PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h>
                          <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h>)

#include "Importer.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/Tooling.h>

namespace hmppc::frontend {
namespace {

constexpr llvm::StringLiteral libraryText =
#include "DeviceLibrary.inc"
    ;

const clang::FunctionDecl *definitionOf(llvm::StringRef name, clang::ASTContext &library) {
  return library.getTranslationUnitDecl()
      ->lookup(&library.Idents.get("device_" + name.str()))
      .find_first<clang::FunctionDecl>();
}

/// Parsed apart from the user's file, so that neither its macros nor its options reach it.
clang::ASTContext &parsedLibrary() {
  static const std::unique_ptr<clang::ASTUnit> unit = clang::tooling::buildASTFromCodeWithArgs(
      libraryText, {"-std=gnu11", "-w"}, "DeviceLibrary.c");
  return unit->getASTContext();
}

} // namespace

struct DeviceLibrary {
  explicit DeviceLibrary(Diagnostics &diagnostics)
      : importer(*definitionOf("library", parsedLibrary()), parsedLibrary(), noDirectives,
                 diagnostics) {}

  const std::vector<PlacedLoopDirective> noDirectives;
  CodeletImporter importer;
};

std::shared_ptr<const ir::Function> CodeletImporter::libraryFunction(llvm::StringRef name,
                                                                     const Location &call) {
  if (libraryCall) {
    const clang::FunctionDecl *definition = definitionOf(name, context);
    return definition ? helper(*definition, false, call).function : nullptr;
  }
  if (!library)
    library = std::make_shared<DeviceLibrary>(diagnostics);
  library->importer.libraryCall = call;
  return library->importer.libraryFunction(name, call);
}

} // namespace hmppc::frontend

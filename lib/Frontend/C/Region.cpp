#include "Region.h"

#include "Cxx.h"
#include "Importer.h"
#include "RegionFlow.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace hmppc::frontend {

using clang::QualType;
using clang::Stmt;
using clang::VarDecl;
using llvm::dyn_cast;
using llvm::isa;
using Kind = Capture::Kind;

namespace {

/// A larger array is not worth a copy in each thread.
constexpr int64_t largestScratchArray = int64_t{32} * 1024;

bool isAtFileScope(const VarDecl &variable) {
  return variable.hasGlobalStorage() && !variable.isStaticLocal();
}

/// The outermost statement that starts at `token`. Adds the names that are declared on the way.
const Stmt *statementAt(const Stmt &root, TokenIndex token, const TokenLog &log,
                        std::vector<const clang::NamedDecl *> &inScope) {
  if (log.indexOf(root.getBeginLoc()) == token)
    return &root;
  const size_t outerCount = inScope.size();
  for (const Stmt *child : root.children()) {
    if (const Stmt *found = child && !isa<clang::LambdaExpr>(child)
                                ? statementAt(*child, token, log, inScope)
                                : nullptr)
      return found;
    const auto *declarations = llvm::dyn_cast_if_present<clang::DeclStmt>(child);
    if (!declarations)
      continue;
    for (const clang::Decl *declaration : declarations->decls()) {
      if (const auto *enumeration = dyn_cast<clang::EnumDecl>(declaration))
        llvm::append_range(inScope, enumeration->enumerators());
      else if (const auto *variable = dyn_cast<VarDecl>(declaration))
        inScope.push_back(variable);
    }
  }
  inScope.resize(outerCount);
  return nullptr;
}

/// The words of a pragma, those in its strings too, but for the items of `private(...)`.
std::vector<llvm::StringRef> wordsOf(llvm::StringRef text) {
  auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  std::vector<llvm::StringRef> words;
  while (!(text = text.drop_until(isLetter)).empty()) {
    words.push_back(text.take_while(isLetter));
    text = text.drop_while(isLetter);
    if (words.back().equals_insensitive("private") && text.ltrim().starts_with("("))
      text = text.split(')').second;
  }
  return words;
}

class RegionFinder {
public:
  RegionFinder(const PlacedDirective &placed, const clang::FunctionDecl &function,
               const TokenLog &log, Diagnostics &diagnostics)
      : log(log), diagnostics(diagnostics), context(function.getASTContext()),
        body(*function.getBody()), whole(usageIn(body)),
        shared(function, context, noDirectives, diagnostics, &region) {
    region.function = &function;
    region.location = placed.parsed.host->location;
    region.previousToken = log.tokens[placed.nextToken - 1].getLocation();
    llvm::append_range(region.inScope, function.parameters());
    region.statement = statementAt(body, placed.nextToken, log, region.inScope);
    if (!region.statement)
      internalError("a region has no statement");
    region.signature = {.name = function.getIdentifier() ? function.getNameAsString() + "_region"
                                                         : "region",
                        .resultType = "void",
                        .isStatic = true,
                        .isDeclaredAtFileScope = true,
                        .areFormalsKnown = true};
    region.signature.namespaces = namespacesOf(function);
  }

  Region run(llvm::ArrayRef<directive::Name> privates) {
    readPragmas();
    names = outerNamesIn(*region.statement, context);
    for (const directive::Name &name : privates)
      listPrivate(name);
    checkJumps();
    llvm::append_range(region.callees, usage().callees);

    // A variable that only helpers name is hidden, unless they are to share the region's own copy.
    for (const VarDecl *variable : listed)
      if (isAtFileScope(*variable) && !llvm::is_contained(names.variables, variable))
        names.variables.push_back(variable);
    std::vector<Capture> all;
    for (const VarDecl *variable : names.variables)
      all.push_back({.kind = kindOf(*variable), .variable = variable});
    for (const Capture &capture : all)
      if (capture.kind != Kind::Private)
        addFormal(capture);
    // Extents come last, so that the numbers in `args[...]` count the user's variables.
    for (const Capture &capture : all)
      addExtents(objectTypeOf(*capture.variable), capture.variable->getNameAsString());
    for (const clang::TypedefNameDecl *alias : names.types)
      addExtents(alias->getUnderlyingType(), "(*(" + alias->getNameAsString() + " *)0)");
    for (auto [formal, capture] : llvm::zip_equal(region.signature.formals, region.captures))
      if (!formal.isFileScope && formal.tableRank == 0 &&
          (capture.kind == Kind::Array || capture.kind == Kind::Pointer))
        formal.declaredSize = declaredSize(*capture.variable);
    llvm::copy_if(all, std::back_inserter(region.captures),
                  [](const Capture &capture) { return capture.kind == Kind::Private; });
    return region;
  }

private:
  const Usage &usage() { return shared.usageOf(*region.function); }
  Location at(clang::SourceLocation location) const { return locate(location, log.sources()); }

  /// Whether the variable dies with this function, and has no other name but through its address.
  bool isOwn(const VarDecl &variable) const {
    return variable.hasLocalStorage() && !variable.getType()->isReferenceType() &&
           variable.getDeclContext() == region.function;
  }

  void keepOnHost(const Location &location, const std::string &reason) {
    if (!region.signature.refusal)
      region.signature.refusal = {location, reason};
  }

  /// Pragmas read variables too, and Clang does not see that.
  void readPragmas() {
    auto isWithin = [&](const Stmt &statement, const Pragma &pragma) {
      return log.indexOf(statement.getBeginLoc()) < pragma.nextToken &&
             log.indexOf(statement.getEndLoc()) >= pragma.nextToken;
    };
    for (const Pragma &pragma : log.pragmas) {
      if (!isWithin(body, pragma) || isWithin(*region.statement, pragma))
        continue;
      std::vector<llvm::StringRef> words = wordsOf(pragma.text);
      if (words.empty() || words.front().equals_insensitive("hmppcg"))
        continue;
      hasThreads |= words.front() == "omp" || words.front() == "acc";
      namedByPragmas.insert(words.begin(), words.end());
    }
  }

  void listPrivate(const directive::Name &name) {
    std::vector<const clang::NamedDecl *> candidates(region.inScope.rbegin(),
                                                     region.inScope.rend());
    llvm::append_range(candidates, names.variables);
    llvm::append_range(candidates, lookUpAround(*region.function, name.text));
    auto found = llvm::find_if(candidates, [&](const clang::NamedDecl *candidate) {
      return candidate->getNameAsString() == name.text && !isa<clang::TagDecl>(candidate);
    });
    if (found != candidates.end() && isa<VarDecl>(*found))
      listed.push_back(llvm::cast<VarDecl>(*found)->getCanonicalDecl());
    else if (!declares(*region.statement, name.text))
      diagnostics.error(name.location, "'" + name.text + "' is not a variable here");
  }

  static bool declares(const Stmt &statement, const std::string &name) {
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(&statement))
      return llvm::any_of(declarations->decls(), [&](const clang::Decl *declaration) {
        return isa<VarDecl>(declaration) && llvm::cast<VarDecl>(declaration)->getName() == name;
      });
    return llvm::any_of(statement.children(),
                        [&](const Stmt *child) { return child && declares(*child, name); });
  }

  void checkJumps() {
    auto [inwards, outwards] = jumpsAcross(*region.statement, body);
    region.isEnteredByJump = inwards != nullptr;
    region.isLeftByJump = outwards || context.getLangOpts().CPlusPlus; // It may throw.
    if (inwards)
      keepOnHost(
          at(inwards->getBeginLoc()),
          "a jump from outside enters the region here; jump to before the directive instead");
    if (outwards)
      keepOnHost(at(outwards->getBeginLoc()),
                 "this '" + log.token(log.indexOf(outwards->getBeginLoc()).value_or(0)).text +
                     "' leaves the region; set a flag, and test it after the region");
  }

  /// Whether anything may read what the region leaves in the variable.
  bool isNeededAfter(const VarDecl &variable) const {
    if (namedByPragmas.contains(variable.getName()))
      return true;
    // The list settles what cannot be seen, but a read that can be seen still gets its value.
    if (llvm::is_contained(listed, &variable))
      return isLiveAfter(variable, *region.statement, body, {.followsGotos = false});
    return !isOwn(variable) || whole.addressTaken.contains(&variable) ||
           variable.hasAttr<clang::CleanupAttr>() ||
           isLiveAfter(variable, *region.statement, body, {.trustsStores = !hasThreads});
  }

  /// An array that has no value before the region and no use after it.
  bool isScratch(const VarDecl &variable) {
    QualType type = objectTypeOf(variable);
    return isOwn(variable) && !variable.hasInit() &&
           (type->isVariablyModifiedType() ||
            context.getTypeSizeInChars(type).getQuantity() <= largestScratchArray) &&
           !namedByPragmas.contains(variable.getName()) &&
           !usage().addressTaken.contains(&variable) &&
           !isNamedOutside(variable, *region.statement, body) &&
           !isLiveAfter(variable, *region.statement, body, {});
  }

  Kind kindOf(const VarDecl &variable) {
    QualType type = objectTypeOf(variable);
    const bool isListed = llvm::is_contained(listed, &variable);
    const bool changes = usage().mayChange(&variable) || shared.isAddressTaken(variable) ||
                         shared.calleesAssign(*region.function, variable);
    if (type->isArrayType() || (type->isRecordType() && isListed)) {
      if (changes && (isListed || isScratch(variable)))
        return Kind::Private;
      if (type->isArrayType())
        return Kind::Array;
    }
    const bool isPointer = type->isPointerType() && !type->isFunctionPointerType();
    if (changes && !isNeededAfter(variable)) {
      if (!isLiveInto(variable, *region.statement))
        return Kind::Private;
      if (!isAtFileScope(variable) && !type->isRecordType())
        return isPointer ? Kind::Pointer : Kind::Value;
    }
    if (isPointer && changes)
      keepOnHost(region.location,
                 "it changes the pointer " + inQuotes(variable) +
                     ", which may be used afterwards; give it a pointer of its own");
    if (isPointer)
      return Kind::Pointer;
    return type->isFunctionPointerType() || shared.passesByValue(*region.function, variable)
               ? Kind::Value
               : Kind::Result;
  }

  void addFormal(Capture capture) {
    const VarDecl &variable = *capture.variable;
    QualType type = objectTypeOf(variable);
    QualType passed = capture.kind == Kind::Result ? context.getPointerType(type)
                                                   : context.getAdjustedParameterType(type);
    Parameter formal = parameterOfType(passed, context);
    formal.name = variable.getNameAsString();
    formal.qualifier = variable.isImplicit() && !variable.isInitCapture() ? "this->" : "";
    formal.location = at(variable.getLocation());
    formal.declaration = &variable;
    formal.isConstant =
        capture.kind != Kind::Pointer && formal.tableRank == 0 && type.isConstant(context);
    formal.rows = rowsOf(type, context);
    if (capture.kind == Kind::Result)
      formal.declaredSize = {{directive::tokenize("1", {})}};
    if (isAtFileScope(variable)) {
      std::variant<Parameter, Refusal> hidden = hiddenParameter(variable, formal.isArray);
      if (const auto *refusal = std::get_if<Refusal>(&hidden))
        keepOnHost(refusal->location, refusal->reason);
      else
        formal = std::get<Parameter>(std::move(hidden));
    }
    formal.isResult = capture.kind == Kind::Result;
    // Taking the address of a variable slows the code around; but its address shows an overlap.
    const bool isPlainValue = capture.kind == Kind::Value && type->isScalarType() &&
                              isOwn(variable) && !whole.addressTaken.contains(&variable) &&
                              !usage().mayChange(&variable);
    capture.isCopied = isPlainValue || variable.getStorageClass() == clang::SC_Register;
    add(capture, formal);
  }

  void add(const Capture &capture, const Parameter &formal) {
    region.signature.formalsByName[formal.name] = region.captures.size();
    region.signature.formals.push_back(formal);
    region.captures.push_back(capture);
  }

  /// The formal that has the value which `size` had when its type was declared.
  std::optional<std::string> formalFor(const clang::Expr *size) const {
    const auto *name = size ? dyn_cast<clang::DeclRefExpr>(size->IgnoreParenImpCasts()) : nullptr;
    for (auto [formal, capture] : llvm::zip_equal(region.signature.formals, region.captures)) {
      bool isUnchanged = name && capture.kind == Kind::Value &&
                         capture.variable == name->getDecl() && isOwn(*capture.variable) &&
                         !whole.mayChange(capture.variable);
      if (isUnchanged || (size && capture.extent == size))
        return formal.name;
    }
    return std::nullopt;
  }

  /// Only the host knows the lengths in `type`, which is that of the expression `object`.
  void addExtents(QualType type, std::string object) {
    for (; type->isVariablyModifiedType(); object += "[0]") {
      const auto *varying = context.getAsVariableArrayType(type);
      if (varying && varying->getSizeExpr() && !formalFor(varying->getSizeExpr())) {
        Parameter formal = parameterOfType(context.LongTy, context);
        formal.name = "hmpp_extent_" + std::to_string(region.captures.size());
        formal.location = at(varying->getSizeExpr()->getBeginLoc());
        add({.kind = Kind::Extent,
             .extent = varying->getSizeExpr(),
             .value =
                 llvm::formatv("(long)(sizeof {0}[0] ? sizeof {0} / sizeof {0}[0] : 0)", object)},
            formal);
      }
      const clang::ArrayType *array = context.getAsArrayType(type);
      if (!array && !type->isPointerType())
        return;
      type = array ? array->getElementType() : type->getPointeeType();
    }
  }

  std::optional<SizeFormula> declaredSize(const VarDecl &variable) const {
    QualType type = objectTypeOf(variable);
    if (const auto *parameter = dyn_cast<clang::ParmVarDecl>(&variable))
      type = whole.mayChange(parameter) || !isOwn(variable) ? type : parameter->getOriginalType();
    SizeFormula size{.formals = region.signature.formalsByName};
    for (const auto *array = context.getAsArrayType(type); array;
         array = context.getAsArrayType(array->getElementType())) {
      std::optional<std::string> extent;
      if (const auto *constant = dyn_cast<clang::ConstantArrayType>(array))
        extent = std::to_string(constant->getZExtSize());
      else if (const auto *varying = dyn_cast<clang::VariableArrayType>(array))
        extent = formalFor(varying->getSizeExpr());
      if (!extent)
        return std::nullopt;
      size.extents.push_back(directive::tokenize(*extent, {}));
    }
    return size.extents.empty() ? std::nullopt : std::optional(size);
  }

  const TokenLog &log;
  Diagnostics &diagnostics;
  clang::ASTContext &context;
  const Stmt &body;
  const Usage whole; ///< Of the function.
  const std::vector<PlacedLoopDirective> noDirectives;
  Region region;
  CodeletImporter shared;
  OuterNames names;
  std::vector<const VarDecl *> listed; ///< In `private(...)`.
  std::set<llvm::StringRef> namedByPragmas;
  bool hasThreads = false;
};

} // namespace

Region findRegion(const PlacedDirective &placed, llvm::ArrayRef<directive::Name> privates,
                  const clang::FunctionDecl &function, const TokenLog &log,
                  Diagnostics &diagnostics) {
  return RegionFinder(placed, function, log, diagnostics).run(privates);
}

} // namespace hmppc::frontend

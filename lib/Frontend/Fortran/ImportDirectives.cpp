// Loop directives.

#include "Importer.h"
#include "hmppc/Frontend/ImportRequests.h"

namespace hmppc::fortran {

Expr Importer::lookUp(const std::string &name) {
  const Entity *entity = frame.scope->lookUp(name);
  if (!entity)
    return nullptr;
  const Value meaning = variable(*entity);
  if (!meaning.holder.empty() || (meaning.rank() > 0 && !meaning.whole))
    refuse(here, "a directive names '" + name + "', which is only a part of the device's data",
           "name a whole array");
  return meaning.rank() > 0 ? meaning.whole : meaning.element();
}

/// A `block` directive has its subscripts as Fortran writes them.
ir::Stmt Importer::withOwnSubscripts(const ir::Stmt &stmt) const {
  auto originOf = [&](const Expr &array, size_t dimension) {
    const auto known = wholeArrays.find(ir::referencedVariable(array));
    return known == wholeArrays.end() ? ir::constant(1) : known->second.origin(dimension);
  };
  if (const auto *written = stmt->as<ir::BeginMapping>()) {
    ir::BeginMapping mapping = *written;
    ir::Substitution asWritten;
    for (auto [dimension, subscript] : llvm::enumerate(mapping.subscripts))
      asWritten[subscript] = ir::convertExactly(
          ir::add(ir::reference(subscript), originOf(mapping.array, dimension)), ir::intType());
    for (Expr &index : mapping.indices)
      index = ir::substitute(index, asWritten);
    std::ranges::reverse(mapping.subscripts);
    return ir::makeStmt(std::move(mapping), stmt->location);
  }
  if (const auto *written = stmt->as<ir::UpdateScratch>()) {
    ir::UpdateScratch update = *written;
    for (auto [dimension, range] : llvm::enumerate(update.ranges))
      for (Expr *end : {&range.first, &range.last})
        *end = ir::subtract(*end, originOf(update.array, dimension));
    std::ranges::reverse(update.ranges);
    return ir::makeStmt(std::move(update), stmt->location);
  }
  return stmt;
}

void Importer::loopDirective(const directive::LoopDirective &source) {
  if (!frontend::isStatement(source))
    return frame.waiting.push_back(&source);
  if (std::holds_alternative<directive::Native>(source.what))
    return diagnostics.warn(Warning::IgnoredDirective, source.location,
                            "directive ignored: 'native' is only for C");
  if (std::holds_alternative<directive::Atomic>(source.what)) {
    isNextAtomic = true;
    return;
  }
  auto meaning = [&](const std::string &name) { return lookUp(name); };
  for (const ir::Stmt &stmt : frontend::statementsFor(source, meaning, diagnostics)) {
    if (const auto *set = stmt->as<ir::Set>())
      noteAddressed(set->place);
    out.emit(withOwnSubscripts(stmt));
  }
}

void Importer::applyMarks(const Marks &marks, ir::For &loop) {
  auto meaning = [&](const std::string &name) { return lookUp(name); };
  for (const directive::LoopDirective *mark : marks)
    llvm::append_range(loop.requests, frontend::requestsFor(*mark, loop, meaning, diagnostics));
}

void Importer::ignoreMarks(const Marks &marks, const std::string &why) {
  for (const directive::LoopDirective *mark : marks)
    if (!std::holds_alternative<directive::NoParallel>(mark->what))
      diagnostics.warn(Warning::IgnoredDirective, mark->location,
                       "directive ignored: the loop is not a counted loop, because " + why);
}

/// The nest that stores is the last of those that an array assignment becomes.
void Importer::markLastLoop(ir::Block &statements) {
  if (statements.empty() || !statements.back()->is<ir::For>())
    return rejectWaitingMarks(true);
  ir::For loop = *statements.back()->as<ir::For>();
  applyMarks(std::exchange(frame.waiting, {}), loop);
  statements.back() = ir::makeStmt(std::move(loop), statements.back()->location);
}

/// A block size is for the next nest, however far below; other directives need their loop at once.
void Importer::rejectWaitingMarks(bool sparesBlockSize) {
  llvm::erase_if(frame.waiting, [&](const directive::LoopDirective *mark) {
    if (sparesBlockSize && std::holds_alternative<directive::BlockSize>(mark->what))
      return false;
    diagnostics.error(mark->location, "no loop follows this directive");
    return true;
  });
}

} // namespace hmppc::fortran

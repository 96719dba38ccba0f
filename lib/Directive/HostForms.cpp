#include "HostForms.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace hmppc::directive {
namespace {

constexpr Form forms[] = {
    {HostKind::Codelet, "codelet", "args target cond device transfer asynchronous",
     "io size transfer advancedload noupdate const mirror pinned"},
    {HostKind::Callsite, "callsite", "args cond device asynchronous",
     "io size addr hostdata section transfer advancedload noupdate const mirror pinned"},
    {HostKind::Region, "region", "args target cond device transfer asynchronous private",
     "io size addr hostdata section transfer advancedload noupdate const mirror pinned"},
    {HostKind::EndRegion, "endregion", "", ""},
    {HostKind::Group, "group", "target cond device transfer", ""},
    {HostKind::Map, "map", "args", ""},
    {HostKind::MapByName, "mapbyname", "", ""},
    {HostKind::Resident, "resident", "args",
     "io size addr hostdata transfer const noupdate pinned"},
    {HostKind::Acquire, "acquire", "cond device", ""},
    {HostKind::Allocate, "allocate", "args data size pinned cond device",
     "io size addr hostdata transfer const mirror pinned"},
    {HostKind::Free, "free", "args data cond device", "addr hostdata"},
    {HostKind::Release, "release", "cond device", ""},
    {HostKind::AdvancedLoad, "advancedload",
     "args data size section pinned cond device asynchronous",
     "io size addr hostdata section const pinned"},
    {HostKind::DelegatedStore, "delegatedstore",
     "args data size section pinned cond device asynchronous",
     "io size addr hostdata section pinned"},
    {HostKind::Synchronize, "synchronize", "args data cond device", ""},
};

bool lists(llvm::StringRef words, llvm::StringRef word) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

Name expectListed(Cursor &cursor, const Form &form, llvm::StringLiteral Form::*field,
                  llvm::StringRef what) {
  Name name = cursor.expectWord(("a " + what).str());
  std::string lower = llvm::StringRef(name.text).lower();
  if (llvm::none_of(forms, [&](const Form &other) { return lists(other.*field, lower); }))
    cursor.fail(name.location, "unknown " + what + " '" + name.text + "'");
  else if (!lists(form.*field, lower))
    cursor.fail(name.location, "'" + form.keyword + "' does not take '" + name.text + "'");
  return {lower, name.location};
}

} // namespace

llvm::StringRef keywordOf(HostKind kind) {
  return llvm::find_if(forms, [&](const Form &form) { return form.kind == kind; })->keyword;
}

const Form *formNamed(const Token &token) {
  const Form *form = llvm::find_if(forms, [&](const Form &f) { return token.is(f.keyword); });
  return form == std::end(forms) ? nullptr : form;
}

Name expectClause(Cursor &cursor, const Form &form) {
  return expectListed(cursor, form, &Form::clauses, "clause");
}

Name expectProperty(Cursor &cursor, const Form &form) {
  return expectListed(cursor, form, &Form::properties, "property");
}

bool canBeLabel(const Token &token) {
  return token.isWord() || token.kind == Token::Kind::Number;
}

Name expectLabel(Cursor &cursor, llvm::StringRef what) {
  if (!canBeLabel(cursor.peek()))
    cursor.failExpecting(what);
  const Token &token = cursor.take();
  Name label{token.text, token.location};
  while (cursor.peek().is("-") && canBeLabel(cursor.peek(1))) {
    cursor.take();
    label.text += "-" + cursor.take().text;
  }
  return label;
}

} // namespace hmppc::directive

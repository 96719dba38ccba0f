#include "hmppc/Support/Diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/FormattedStream.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>

#include <cstdlib>
#include <sysexits.h>

namespace hmppc {
namespace {

using Color = llvm::raw_ostream::Colors;

/// Names all of our warnings at once, and starts the name of each.
constexpr llvm::StringLiteral warningGroup = "hmpp";

llvm::StringRef nameOf(Warning kind) {
  switch (kind) {
  case Warning::HostOnly:
    return "hmpp-host-only";
  case Warning::IllegalDirective:
    return "hmpp-illegal-directive";
  case Warning::IgnoredDirective:
    return "hmpp-ignored-directive";
  case Warning::NoCallsite:
    return "hmpp-no-callsite";
  case Warning::EarlyLoad:
    return "hmpp-early-load";
  case Warning::UnstoredResult:
    return "hmpp-unstored-result";
  case Warning::OutputRead:
    return "hmpp-output-read";
  case Warning::SizeRank:
    return "hmpp-size-rank";
  case Warning::DoublePromotion:
    return "hmpp-double-promotion";
  case Warning::Uncoalesced:
    return "hmpp-uncoalesced";
  case Warning::Spill:
    return "hmpp-spill";
  case Warning::StaleSchedule:
    return "hmpp-stale-schedule";
  case Warning::RetiredTarget:
    return "hmpp-retired-target";
  case Warning::NoCompiler:
    return "hmpp-no-compiler";
  }
  llvm_unreachable("unknown warning");
}

enum class Treatment { Ignore, Warn, Fail };

Treatment treatmentOf(Warning kind, const std::vector<std::string> &flags) {
  bool isSilenced = false;
  bool isEnabled = true;
  bool allAreErrors = false;
  std::optional<bool> isError;
  for (llvm::StringRef flag : flags) {
    auto matches = [&](llvm::StringRef prefix) {
      llvm::StringRef name = flag;
      return name.consume_front(prefix) && (name == nameOf(kind) || name == warningGroup);
    };
    if (flag == "-w")
      isSilenced = true;
    else if (flag == "-Werror" || flag == "-Wno-error")
      allAreErrors = flag == "-Werror";
    else if (matches("-Werror="))
      isError = isEnabled = true;
    else if (matches("-Wno-error="))
      isError = false;
    else if (matches("-Wno-"))
      isEnabled = false;
    else if (matches("-W"))
      isEnabled = true;
  }
  if (isSilenced || !isEnabled)
    return Treatment::Ignore;
  // These find no fault with the program, so a plain -Werror does not stop the build.
  bool isAdvice = llvm::is_contained({Warning::NoCompiler, Warning::DoublePromotion,
                                      Warning::Uncoalesced, Warning::Spill, Warning::StaleSchedule},
                                     kind);
  return isError.value_or(allAreErrors && !isAdvice) ? Treatment::Fail : Treatment::Warn;
}

struct Severity {
  llvm::StringLiteral word;
  Color color;
};

constexpr Severity errorSeverity = {"error", Color::RED};
constexpr Severity warningSeverity = {"warning", Color::MAGENTA};
constexpr Severity remarkSeverity = {"remark", Color::BLUE};
constexpr Severity noteSeverity = {"note", Color::CYAN};

std::string originOf(const Location &location) {
  if (!location.isKnown())
    return "hmppc";
  std::string origin = *location.file;
  if (location.line != 0)
    origin += ":" + std::to_string(location.line);
  if (location.line != 0 && location.column != 0)
    origin += ":" + std::to_string(location.column);
  return origin;
}

/// Source text as a terminal should show it: tabs expanded, and no byte-order mark.
struct ShownText {
  std::string text;
  unsigned width = 0;

  explicit ShownText(llvm::StringRef source) {
    constexpr unsigned tabStop = 8;
    source.consume_front("\xEF\xBB\xBF");
    llvm::raw_string_ostream buffer(text);
    llvm::formatted_raw_ostream out(buffer);
    for (char c : source) {
      if (c == '\t')
        out.indent(tabStop - out.getColumn() % tabStop);
      else
        out << (static_cast<unsigned char>(c) < ' ' ? ' ' : c);
    }
    width = out.getColumn();
  }
};

/// Each text under the place in `line` where it belongs, or as near as the one before allows.
std::string layOut(std::vector<FixIt> fixes, llvm::StringRef line) {
  llvm::sort(fixes, [](const FixIt &left, const FixIt &right) {
    return left.location.column < right.location.column;
  });
  std::string text;
  for (const FixIt &fix : fixes) {
    size_t column = ShownText(line.take_front(fix.location.column - 1)).width;
    text.resize(std::max(column, text.size() + (text.empty() ? 0 : 1)), ' ');
    text += llvm::StringRef(fix.text).trim();
  }
  return text;
}

void printParseable(const FixIt &fix, llvm::raw_ostream &out) {
  out << "fix-it:\"";
  out.write_escaped(*fix.location.file);
  out << llvm::formatv("\":{{{0}:{1}-{0}:{1}}:\"", fix.location.line, fix.location.column);
  out.write_escaped(fix.text) << "\"\n";
}

} // namespace

struct Diagnostics::State {
  llvm::raw_ostream &stream;
  DiagnosticOptions options;
  llvm::SourceMgr sources;
  llvm::StringMap<unsigned> bufferIds; ///< Zero for a file that cannot be read.
  llvm::StringSet<> printed;
  std::vector<Remark> remarks;
  bool lastWasShown = false;
  bool hasErrors = false;

  void keep(const Location &location, const llvm::Twine &message, bool isWarning) {
    if (!options.keepsRemarks)
      return;
    const std::string text = message.str();
    auto isSame = [&](const Remark &remark) {
      return remark.text == text && isSamePlace(remark.location, location);
    };
    if (llvm::none_of(remarks, isSame))
      remarks.push_back({location, text, isWarning});
  }

  std::optional<llvm::StringRef> lineAt(const Location &location) {
    if (!location.isKnown() || location.line == 0)
      return std::nullopt;
    auto [entry, isNew] = bufferIds.try_emplace(*location.file, 0);
    if (isNew)
      if (auto buffer = llvm::MemoryBuffer::getFile(*location.file))
        entry->second = sources.AddNewSourceBuffer(std::move(*buffer), {});
    if (entry->second == 0)
      return std::nullopt;
    llvm::SMLoc start = sources.FindLocForLineAndColumn(entry->second, location.line, 1);
    if (!start.isValid())
      return std::nullopt;
    const char *end = sources.getMemoryBuffer(entry->second)->getBufferEnd();
    return llvm::StringRef(start.getPointer(), end - start.getPointer()).split('\n').first.rtrim();
  }

  void print(const Severity &severity, const Location &location, const llvm::Twine &message,
             std::vector<FixIt> fixes = {}) {
    std::vector<FixIt> elsewhere;
    auto isElsewhere = [&](const FixIt &fix) { return fix.location.line != location.line; };
    llvm::copy_if(fixes, std::back_inserter(elsewhere), isElsewhere);
    std::erase_if(fixes, isElsewhere);

    // One write for the whole message, so that parallel builds do not interleave its lines.
    std::string text;
    llvm::raw_string_ostream out(text);
    out.enable_colors(options.color);
    out.changeColor(Color::SAVEDCOLOR, true) << originOf(location) << ": ";
    out.changeColor(severity.color, true) << severity.word << ": ";
    out.resetColor().changeColor(Color::SAVEDCOLOR, true) << message;
    out.resetColor() << '\n';
    if (std::optional<llvm::StringRef> line = lineAt(location)) {
      std::string number = llvm::formatv("{0,5}", location.line);
      out << number << " | " << ShownText(*line).text << '\n';
      if (location.column != 0) {
        out.indent(number.size()) << " | ";
        out.indent(ShownText(line->take_front(location.column - 1)).width);
        out.changeColor(Color::GREEN, true) << '^';
        out.resetColor() << '\n';
      }
      if (!fixes.empty()) {
        out.indent(number.size()) << " | ";
        out.changeColor(Color::GREEN) << layOut(fixes, *line);
        out.resetColor() << '\n';
      }
    }
    if (options.printsParseableFixes)
      for (const FixIt &fix : fixes)
        printParseable(fix, out);
    stream << text;
    stream.flush();
    if (!elsewhere.empty())
      print(noteSeverity, elsewhere.front().location, "the fix goes on here", elsewhere);
  }

  void printOnce(const Severity &severity, const Location &location, const llvm::Twine &message,
                 const std::vector<FixIt> &fixes = {}) {
    lastWasShown = printed.insert((originOf(location) + severity.word + message).str()).second;
    if (lastWasShown)
      print(severity, location, message, fixes);
  }
};

Diagnostics::Diagnostics(llvm::raw_ostream &stream, const DiagnosticOptions &options)
    : state(new State{stream, options}) {}

Diagnostics::~Diagnostics() = default;

void Diagnostics::error(const Location &location, const llvm::Twine &message) {
  state->hasErrors = true;
  state->keep(location, message, /*isWarning=*/true);
  state->printOnce(errorSeverity, location, message);
}

void Diagnostics::warn(Warning kind, const Location &location, const llvm::Twine &message,
                       const std::vector<FixIt> &fixes) {
  state->keep(location, message, /*isWarning=*/true);
  switch (treatmentOf(kind, state->options.warningFlags)) {
  case Treatment::Ignore:
    state->lastWasShown = false;
    break;
  case Treatment::Warn:
    state->printOnce(warningSeverity, location, message + " [-W" + nameOf(kind) + "]", fixes);
    break;
  case Treatment::Fail:
    state->hasErrors = true;
    state->printOnce(errorSeverity, location, message + " [-Werror,-W" + nameOf(kind) + "]", fixes);
    break;
  }
}

void Diagnostics::remark(const Location &location, const llvm::Twine &message,
                         const std::vector<FixIt> &fixes) {
  state->printOnce(remarkSeverity, location, message, fixes);
}

bool Diagnostics::isExplaining() const {
  return state->options.explain || state->options.keepsRemarks;
}

void Diagnostics::explain(const Location &location, const llvm::Twine &message) {
  state->keep(location, message, /*isWarning=*/false);
  if (state->options.explain)
    remark(location, message);
  else
    state->lastWasShown = false;
}

void Diagnostics::note(const Location &location, const llvm::Twine &message,
                       const std::vector<FixIt> &fixes) {
  if (state->lastWasShown)
    state->print(noteSeverity, location, message, fixes);
}

std::vector<Remark> Diagnostics::takeRemarks() {
  return std::exchange(state->remarks, {});
}

bool Diagnostics::hasErrors() const {
  return state->hasErrors;
}

bool isOwnWarningFlag(llvm::StringRef flag) {
  if (!flag.consume_front("-W"))
    return false;
  flag.consume_front("no-");
  flag.consume_front("error=");
  return flag.split('-').first == warningGroup;
}

void internalError(const llvm::Twine &message) {
  llvm::errs() << "hmppc: internal error: " << message << '\n';
  llvm::sys::RunInterruptHandlers();
  std::exit(EX_SOFTWARE);
}

} // namespace hmppc

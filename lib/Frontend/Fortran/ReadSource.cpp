// A file as the compiler sees it: INCLUDE lines replaced, and the preprocessor's markers followed.

#include "Directives.h"
#include "Lines.h"
#include "hmppc/Frontend/Fortran.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace hmppc::fortran {
namespace {

using directive::Token;
using llvm::StringRef;

/// Beyond it, the compiler reports a file that includes itself.
constexpr unsigned deepestIncludes = 64;

/// Reverses what the preprocessor does to the name in a marker.
std::string unescaped(StringRef name) {
  std::string text;
  while (!name.empty()) {
    unsigned code = 0;
    if (name.consume_front("\\") && !name.take_front(3).getAsInteger(8, code)) {
      text += static_cast<char>(code);
      name = name.substr(3);
    } else {
      text += name.take_front();
      name = name.substr(1);
    }
  }
  return text;
}

class SourceReader {
public:
  SourceReader(unsigned fixedColumns, llvm::ArrayRef<std::string> folders)
      : source{fixedColumns}, folders(folders) {}

  void read(StringRef text, const std::string &path, unsigned depth) {
    Location location{std::make_shared<const std::string>(path), 1};
    text.consume_back("\n");
    for (StringRef line : llvm::split(text, '\n')) {
      line.consume_front("\xEF\xBB\xBF");
      line.consume_back("\r");
      StringRef marker = line;
      if (marker.consume_front("# ") && !marker.consumeInteger(10, location.line)) {
        if (marker.contains('"'))
          location.file = std::make_shared<const std::string>(
              unescaped(marker.split('"').second.rsplit('"').first));
        continue;
      }
      if (!define(line) && !include(line, depth))
        source.lines.push_back({withMacrosInQuotes(line), location});
      ++location.line;
    }
  }

  SourceText source;

private:
  bool define(StringRef line) {
    if (line.consume_front("#undef "))
      macros.erase(line.trim());
    else if (line.consume_front("#define "))
      macros[line.split(' ').first] = line.split(' ').second.str();
    else
      return false;
    return true;
  }

  bool include(StringRef line, unsigned depth) {
    const std::optional<StringRef> name = includedBy(line, source);
    if (!name || depth >= deepestIncludes)
      return false;
    for (const std::string &folder : folders) {
      const bool isWhole = folder.empty() || llvm::sys::path::is_absolute(*name);
      const std::string path = isWhole ? name->str() : folder + "/" + name->str();
      if (auto file = llvm::MemoryBuffer::getFile(path)) {
        // The preprocessor never sees this text.
        llvm::StringMap<std::string> outer = std::exchange(macros, {});
        read((*file)->getBuffer(), path, depth + 1);
        macros = std::move(outer);
        return true;
      }
    }
    return false;
  }

  /// The preprocessor has replaced the other macros of a directive, as it does in any comment.
  std::string withMacrosInQuotes(StringRef line) {
    const std::optional<DirectiveLine> found = directiveIn(line, source);
    if (!found || macros.empty())
      return line.str();
    return rewritten(line, [&](const Token &token) {
      return token.kind == Token::Kind::String || token.kind == Token::Kind::Character
                 ? token.text.front() + expanded(StringRef(token.text).drop_front().drop_back()) +
                       token.text.back()
                 : token.text;
    });
  }

  std::string expanded(StringRef text) {
    return rewritten(text, [&](const Token &token) {
      auto macro = macros.find(token.text);
      if (macro == macros.end())
        return token.text;
      const std::string definition = std::move(macro->second);
      macros.erase(macro);
      std::string value = expanded(definition);
      macros[token.text] = definition;
      return value;
    });
  }

  static std::string rewritten(StringRef text, llvm::function_ref<std::string(const Token &)> map) {
    std::string result;
    size_t done = 0;
    for (const Token &token : directive::tokenize(text, {})) {
      result += text.slice(done, token.location.column).str() + map(token);
      done = token.location.column + token.text.size();
    }
    return result + text.substr(done).str();
  }

  llvm::ArrayRef<std::string> folders;
  llvm::StringMap<std::string> macros;
};

} // namespace

SourceText readSource(StringRef text, const std::string &path, unsigned fixedColumns,
                      llvm::ArrayRef<std::string> includeFolders) {
  SourceReader reader(fixedColumns, includeFolders);
  reader.read(text, path, 0);
  return std::move(reader.source);
}

} // namespace hmppc::fortran

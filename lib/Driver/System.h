#pragma once

#include "Words.h"
#include "hmppc/Support/Diagnostics.h"

#include <optional>

namespace hmppc::driver {

struct Command {
  Words words;
  std::string folder; ///< Where it runs; empty for the current folder.
  std::string input;  ///< A file to read in place of standard input, or empty.
};

struct Captured {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Programs and files. What the system refuses is reported as an error.
class System {
public:
  System(std::string workspace, bool verbose, Diagnostics &diagnostics);

  /// Returns the exit status.
  int run(const Command &command);
  Captured capture(const Words &words, const std::string &folder = "");

  /// A path in the workspace that is not in use.
  std::string temporary(llvm::StringRef name);

  bool makeFolder(const std::string &path);
  /// `-` is standard input.
  std::optional<std::string> read(const std::string &path);
  /// Replaces the file in one step. `-` is standard output.
  bool write(const std::string &path, llvm::StringRef contents);
  bool copy(const std::string &from, const std::string &to);

private:
  int execute(const Command &command, const std::string &output, const std::string &errors);
  bool check(std::error_code error, llvm::StringRef action, llvm::StringRef path);

  std::string workspace;
  bool verbose;
  Diagnostics &diagnostics;
  unsigned temporaryCount = 0;
};

/// The words as a POSIX shell, or a response file, must be given them.
std::string quoteForShell(const Words &words);
std::string quoteForResponseFile(const Words &words);

/// A device or a pipe.
bool isSpecialFile(const std::string &path);

std::string absolutePath(llvm::StringRef path);

} // namespace hmppc::driver

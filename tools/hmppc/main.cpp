#include "hmppc/Driver/Driver.h"

#include <llvm/Support/FileSystem.h>

int main(int argc, char **argv) {
  std::string executable = llvm::sys::fs::getMainExecutable(argv[0], &argc);
  return hmppc::driver::run(executable, {argv + 1, argv + argc});
}

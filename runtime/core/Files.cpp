#include "core/Files.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace hmpprt {

std::string readFile(const std::string &path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

std::error_code replaceFile(const std::string &path, std::string_view contents,
                            mode_t permissions) {
  std::string draft = path + ".XXXXXX";
  const int reserved = mkstemp(draft.data());
  if (reserved < 0)
    return {errno, std::generic_category()};
  close(reserved);
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file && chmod(draft.c_str(), permissions) == 0 &&
      std::rename(draft.c_str(), path.c_str()) == 0)
    return {};
  const std::error_code error(errno ? errno : EIO, std::generic_category());
  unlink(draft.c_str());
  return error;
}

} // namespace hmpprt

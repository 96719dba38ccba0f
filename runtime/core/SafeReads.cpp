#include "core/SafeReads.h"

#include "core/Span.h"

#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace hmpprt {
namespace {

bool endsAt(const iovec &piece, const void *address) {
  return numberOf(piece.iov_base) + long(piece.iov_len) == numberOf(address);
}

void advance(iovec &piece, std::size_t bytes) {
  piece = {static_cast<char *>(piece.iov_base) + bytes, piece.iov_len - bytes};
}

} // namespace

void SafeReads::add(void *to, const void *from, std::size_t bytes) {
  if (!targets.empty() && endsAt(targets.back(), to) && endsAt(sources.back(), from)) {
    targets.back().iov_len += bytes;
    sources.back().iov_len += bytes;
    return;
  }
  if (targets.size() == IOV_MAX)
    finish();
  targets.push_back({to, bytes});
  sources.push_back({const_cast<void *>(from), bytes});
}

bool SafeReads::finish() {
  for (std::size_t next = 0; next < targets.size();) {
    std::size_t count = targets.size() - next;
    ssize_t done = process_vm_readv(getpid(), &targets[next], count, &sources[next], count, 0);
    if (done < 0 && (errno == ENOSYS || errno == EPERM)) {
      done = targets[next].iov_len;
      std::memcpy(targets[next].iov_base, sources[next].iov_base, done);
    } else if (done <= 0) {
      long restOfPage = PageBytes - (numberOf(sources[next].iov_base) & (PageBytes - 1));
      done = std::min<long>(targets[next].iov_len, restOfPage);
      std::memset(targets[next].iov_base, 0, done);
      isComplete = false;
    }
    for (; next < targets.size() && std::size_t(done) >= targets[next].iov_len; ++next)
      done -= targets[next].iov_len;
    if (done > 0) {
      advance(targets[next], done);
      advance(sources[next], done);
    }
  }
  targets.clear();
  sources.clear();
  return isComplete;
}

} // namespace hmpprt

#include "Workspace.h"

#include "hmppc/Support/Limits.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/thread.h>

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace hmppc::driver {
namespace {

/// Waits for the child, handing it the signals that are meant to end us. Returns its wait status.
int supervise(pid_t child, const sigset_t &signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD)
      kill(child, signal);
  }
  return status;
}

} // namespace

int withWorkspace(Diagnostics &diagnostics, llvm::function_ref<int(const std::string &)> work) {
  sigset_t signals;
  sigset_t usualMask;
  sigemptyset(&signals);
  for (int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, &usualMask);
  // A parent that ignores this signal would leave us nothing to wait for.
  std::signal(SIGCHLD, SIG_DFL);

  llvm::SmallString<128> created;
  llvm::SmallString<128> folder;
  std::error_code error = llvm::sys::fs::createUniqueDirectory("hmppc", created);
  if (!error)
    error = llvm::sys::fs::real_path(created, folder);
  if (error) {
    diagnostics.error({}, "cannot make a temporary folder: " + error.message());
    return 1;
  }

  pid_t child = fork();
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &usualMask, nullptr);
    llvm::sys::PrintStackTraceOnErrorSignal("hmppc");
    // Only the child may have a second thread: in the supervisor it would take the signals.
    int status = 0;
    llvm::thread(std::optional(limits::stackBytes), [&] {
      status = work(folder.str().str());
    }).join();
    std::exit(status);
  }
  if (child < 0)
    diagnostics.error({}, "cannot start a process: " + llvm::sys::StrError());
  int status = child < 0 ? 0 : supervise(child, signals);
  if (std::error_code failure = llvm::sys::fs::remove_directories(folder))
    diagnostics.remark({}, "cannot remove '" + folder + "': " + failure.message());

  sigprocmask(SIG_SETMASK, &usualMask, nullptr);
  if (WIFSIGNALED(status))
    raise(WTERMSIG(status));
  return child > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

} // namespace hmppc::driver

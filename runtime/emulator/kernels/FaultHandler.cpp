#include "emulator/kernels/FaultHandler.h"

#include <array>
#include <csignal>

namespace hmppemu {
namespace {

constexpr std::array Signals = {SIGSEGV, SIGBUS, SIGFPE};

std::array<struct sigaction, Signals.size()> programActions;
thread_local const FaultHandler::Report *threadReport = nullptr;

void restoreProgramActions() {
  for (std::size_t i = 0; i < Signals.size(); ++i)
    sigaction(Signals[i], &programActions[i], nullptr);
}

// A kernel holds none of the C library's locks, so the report may allocate and print.
void handle(int signal, siginfo_t *information, void *) {
  if (threadReport)
    (*threadReport)(signal, information->si_addr);
  // On return the instruction faults again.
  restoreProgramActions();
}

} // namespace

FaultHandler::FaultHandler(Report report) : report(std::move(report)) {
  threadReport = &this->report;
  struct sigaction action = {};
  action.sa_sigaction = handle;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (std::size_t i = 0; i < Signals.size(); ++i)
    sigaction(Signals[i], &action, &programActions[i]);
}

FaultHandler::~FaultHandler() {
  restoreProgramActions();
  threadReport = nullptr;
}

} // namespace hmppemu

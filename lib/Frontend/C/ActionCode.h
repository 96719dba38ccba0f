#pragma once

#include "Labels.h"
#include "SourceEditor.h"

namespace hmppc::frontend {

/// Turns each executable directive into a call of the runtime, and gives the definitions that must
/// follow the user's text.
///
///     #pragma hmpp k release     __extension__ hmpprt_release(&(hmpprt_directive){...});
///     #pragma hmpp k callsite
///     f(n, a);                   hmpp_call_f_1(__extension__ &(hmpprt_directive){...}, n, a);
///
/// `hmpp_call_f_1` takes what `f` takes, so the user's compiler evaluates and converts the actuals
/// as it always did.
std::string writeActions(const HostProgram &program, const TokenLog &log, const Outline &outline,
                         SourceEditor &editor, Diagnostics &diagnostics);

} // namespace hmppc::frontend

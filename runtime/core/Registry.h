#pragma once

#include "core/Label.h"

#include <set>
#include <unistd.h>

namespace hmpprt {

/// The program's codelets, and the way from a directive to its label.
class Registry {
public:
  Registry();

  void add(const hmpprt_codelet &codelet);

  /// Null if no file defines the directive's label.
  Label *find(const hmpprt_directive &directive);

  /// Notes a directive for which `find` gave null.
  void noteUndefined(const hmpprt_directive &directive, bool isCallsite);

  /// Call after the codelet's device is open: exit handlers run in reverse, and the pending work
  /// needs the driver, which has handlers of its own.
  void finishPendingWorkAtExit(const hmpprt_codelet &codelet);

  /// The runtime's last act.
  void finish();

private:
  using Name = std::pair<std::string, std::string>; ///< Group and label.

  struct Undefined {
    Position firstUse;
    bool isCalled = false;
  };

  Label &labelOf(const hmpprt_codelet &codelet);
  const hmpprt_codelet *lookUp(const hmpprt_directive &directive) const;
  void finishPendingWork();

  const pid_t process = getpid();
  std::mutex mutex;
  std::map<const hmpprt_codelet *, std::shared_ptr<Label>> labels;
  std::multimap<Name, const hmpprt_codelet *> codelets;
  std::map<Name, Undefined> undefined;
  std::set<const hmpprt_codelet *> asynchronousCodelets;
};

Registry &registry();

} // namespace hmpprt

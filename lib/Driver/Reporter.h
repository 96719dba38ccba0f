#pragma once

#include "Translate.h"
#include "hmppc/Report/Report.h"

namespace hmppc::driver {

/// Gathers one command's codelets for `--report`, and does nothing without it. Each step gives
/// false after an error.
class Reporter {
public:
  explicit Reporter(Session &session) : session(session) {}

  bool begin();
  void add(const Translation &translation);
  bool finish();

private:
  Session &session;
  std::optional<report::Profile> profile;
  std::vector<report::Codelet> codelets;
};

} // namespace hmppc::driver

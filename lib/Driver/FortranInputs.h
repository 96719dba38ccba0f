#pragma once

#include "Session.h"
#include "hmppc/Frontend/Fortran.h"

namespace hmppc::driver {

/// A Fortran input as the user's compiler would read it, under the user's options.
struct FortranInput {
  fortran::SourceText text;
  fortran::Environment environment;
};

/// Nothing if the compiler is to report what is wrong with it.
std::optional<FortranInput> readFortran(const Argument &input, const std::string &path,
                                        Session &session);

/// False, after an error, if an option changes the meaning of Fortran in a way that we do not
/// follow.
bool checkFortranOptions(const std::string &path, Session &session);

/// For the edited copy of `path`, which is already preprocessed and lies in another folder.
Words fortranHostCommand(const std::string &path, const fortran::SourceText &text,
                         Session &session);

/// To be called once the compiler has written the input's modules.
bool recordModules(const FortranInput &input, Session &session);

} // namespace hmppc::driver

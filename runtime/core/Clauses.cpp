#include "core/Clauses.h"

#include "core/Workspace.h"

namespace hmpprt {
namespace {

bool isWildcard(const hmpprt_argument &argument) {
  return argument.name && std::string_view(argument.name) == "*";
}

bool selects(const hmpprt_argument &argument, int index, std::string_view name) {
  return argument.name ? isWildcard(argument) || name == argument.name : argument.index == index;
}

void add(Clauses &clauses, const hmpprt_argument &argument, const hmpprt_parameter &parameter) {
  clauses.isMoved |= argument.is_moved != 0;
  clauses.isMovedByName |= argument.is_moved && !isWildcard(argument);
  clauses.isPreloaded |= argument.is_preloaded != 0;
  if (argument.io != HMPPRT_IO_UNSET)
    clauses.io = argument.io;
  if (argument.transfer != HMPPRT_TRANSFER_UNSET)
    clauses.transfer = argument.transfer;
  void *address = const_cast<void *>(argument.address);
  if (argument.is_address_inferred)
    clauses.inferredAddress = address;
  else if (address)
    clauses.statedAddress = address;
  if (argument.elements != HMPPRT_UNKNOWN_SIZE && parameter.is_array) {
    auto &bytes = argument.is_size_inferred ? clauses.inferredBytes : clauses.statedBytes;
    bytes = bytesOf(clauses.position, parameter, argument.elements);
  }
}

} // namespace

std::vector<Clauses> gatherClauses(const hmpprt_directive &directive,
                                   const hmpprt_codelet &codelet) {
  std::vector<Clauses> result(codelet.formal_count + codelet.hidden_count, {directive.position});
  for (const auto &argument : std::span(directive.arguments, directive.argument_count)) {
    bool isMatched = isWildcard(argument);
    for (int i = 0; i < codelet.formal_count; ++i) {
      if (!selects(argument, i, codelet.parameters[i].name))
        continue;
      add(result[i], argument, codelet.parameters[i]);
      isMatched = true;
    }
    if (!isMatched)
      stop(directive.position,
           text(describe(codelet), " has no argument ",
                argument.name ? text("'", argument.name, "'") : text(argument.index)));
  }
  return result;
}

std::size_t bytesOf(Position position, const hmpprt_parameter &parameter, long elements) {
  long bytes = 0;
  if (__builtin_mul_overflow(std::max(elements, 0L), parameter.element_bytes, &bytes))
    stop(position, text("'", parameter.name, "' cannot have ", elements, " elements"));
  return bytes;
}

} // namespace hmpprt

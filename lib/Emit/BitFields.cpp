#include "BitFields.h"

#include "hmppc/IR/Build.h"
#include "hmppc/IR/Simplify.h"
#include "hmppc/IR/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace hmppc::emit {

using namespace ir;

namespace {

Type byteType() {
  return integerType(8, false);
}

Type wordFor(unsigned width) {
  return integerType(width > 32 ? 64 : 32, false);
}

uint64_t alignmentOf(const Type &type) {
  if (!type->isRecord())
    return type->isArray() ? alignmentOf(type->element) : *constantBytes(type);
  uint64_t alignment = 1;
  for (const Field &field : type->record->fields)
    if (!field.name.empty() && !type->record->isPacked)
      alignment = std::max(alignment, alignmentOf(field.type));
  return alignment;
}

/// The bits of a field that lie in one byte.
struct Piece {
  int64_t byte;
  int64_t inByte;
  int64_t inValue;
  int64_t mask;
};

std::vector<Piece> piecesOf(unsigned firstBit, unsigned width) {
  std::vector<Piece> pieces;
  for (unsigned done = 0; done < width;) {
    const unsigned bit = firstBit + done;
    const unsigned count = std::min(8 - bit % 8, width - done);
    pieces.push_back({bit / 8, bit % 8, done, (1 << count) - 1});
    done += count;
  }
  return pieces;
}

/// The bits of `mask` from place `from` on, moved to place `to`.
Expr moved(const Expr &word, int64_t from, int64_t mask, int64_t to) {
  const Expr low = from == 0 ? word : binary(BinaryOp::ShiftRight, word, constant(from));
  const Expr bits = binary(BinaryOp::BitAnd, low, constant(mask));
  return to == 0 ? bits : binary(BinaryOp::ShiftLeft, bits, constant(to));
}

Expr merged(const Expr &byte, const Piece &piece, const Expr &word) {
  const Expr others = binary(BinaryOp::BitAnd, byte, constant(255 - (piece.mask << piece.inByte)));
  return convert(
      binary(BinaryOp::BitOr, others, moved(word, piece.inValue, piece.mask, piece.inByte)),
      byteType());
}

std::shared_ptr<const Function> setterOf(const Field &field, unsigned firstBit) {
  const Variable bytes = makeVariable("bytes", pointerTo(byteType()));
  const Variable value = makeVariable("value", wordFor(*field.bitWidth));
  Function setter{
      .name = "set_" + field.name, .result = voidType(), .parameters = {{bytes}, {value}}};
  for (const Piece &piece : piecesOf(firstBit, *field.bitWidth)) {
    const Expr byte = index(reference(bytes), constant(piece.byte));
    setter.body.push_back(assign(byte, merged(byte, piece, reference(value))));
  }
  return std::make_shared<const Function>(setter);
}

Expr readFrom(const Expr &bytes, const Field &field, unsigned firstBit) {
  const Type word = wordFor(*field.bitWidth);
  Expr value;
  for (const Piece &piece : piecesOf(firstBit, *field.bitWidth)) {
    const Expr byte = convert(index(bytes, constant(piece.byte)), word);
    const Expr bits = moved(byte, piece.inByte, piece.mask, piece.inValue);
    value = value ? binary(BinaryOp::BitOr, value, bits) : bits;
  }
  if (!field.type->isSigned)
    return value;
  const Expr sign = constant(static_cast<int64_t>(uint64_t{1} << (*field.bitWidth - 1)), word);
  return convert(subtract(binary(BinaryOp::BitXor, value, sign), sign),
                 integerType(word->bits, true));
}

const Field *bitFieldOf(const Expr &place) {
  const auto *access = place->as<Member>();
  const Field *field = access ? &access->base->type->record->fields[access->field] : nullptr;
  return field && field->bitWidth ? field : nullptr;
}

} // namespace

std::vector<uint64_t> startsOf(const Record &record) {
  std::vector<uint64_t> starts;
  uint64_t end = 0;
  for (const auto &[position, field] : llvm::enumerate(record.fields)) {
    const uint64_t unit = 8 * alignmentOf(field.type);
    const uint64_t width = field.bitWidth ? *field.bitWidth : 8 * *constantBytes(field.type);
    uint64_t start = llvm::alignTo(end, record.isPacked && width > 0 ? 8 : unit);
    if (field.bitWidth && width > 0 && (record.isPacked || end % unit + width <= unit))
      start = end;
    if (!record.offsets.empty() && !field.bitWidth)
      start = 8 * record.offsets[position];
    starts.push_back(record.isUnion ? 0 : start);
    end = start + width;
  }
  return starts;
}

PlainRecords::Replacement &
PlainRecords::replacementOf(const std::shared_ptr<const Record> &record) {
  if (auto found = records.find(record); found != records.end())
    return found->second;
  auto changes = [&](const Field &field) {
    return field.bitWidth || plain(field.type) != field.type;
  };
  if (record->offsets.empty() && llvm::none_of(record->fields, changes))
    return records[record] = {};

  Record made{.name = record->name,
              .isUnion = record->isUnion,
              .bytes = record->bytes,
              .isPacked = record->isPacked};
  std::vector<Home> homes;
  uint64_t end = 0;
  auto fillTo = [&](uint64_t byte) {
    if (byte > end)
      made.fields.push_back({"bits_" + std::to_string(end),
                             arrayOf(byteType(), constant(static_cast<int64_t>(byte - end)))});
  };
  // An initialiser is of a union's first member.
  const bool startsWithBytes = record->isUnion && record->fields.front().bitWidth;
  if (startsWithBytes)
    fillTo(record->bytes);
  const auto bytesOfUnion = static_cast<unsigned>(
      startsWithBytes ? 0 : llvm::count_if(record->fields, [](const Field &field) {
        return !field.bitWidth;
      }));
  for (auto [field, start] : llvm::zip(record->fields, startsOf(*record))) {
    if (field.bitWidth) {
      const auto firstBit = static_cast<unsigned>(start - 8 * end);
      homes.push_back({record->isUnion ? bytesOfUnion : static_cast<unsigned>(made.fields.size()),
                       firstBit, setterOf(field, firstBit)});
      continue;
    }
    fillTo(start / 8);
    homes.push_back({static_cast<unsigned>(made.fields.size())});
    made.fields.push_back({field.name, plain(field.type)});
    end = record->isUnion ? 0 : start / 8 + *constantBytes(field.type);
  }
  if (!startsWithBytes)
    fillTo(record->bytes);
  return records[record] = {recordType(std::make_shared<const Record>(made)), homes};
}

Type PlainRecords::plain(const Type &type) {
  if (type->isRecord())
    return replacementOf(type->record).type ? replacementOf(type->record).type : type;
  const Type element = type->element ? plain(type->element) : nullptr;
  if (element == type->element)
    return type;
  return type->isPointer() ? pointerTo(element) : arrayOf(element, type->extent);
}

Variable PlainRecords::plain(const Variable &variable) {
  const Type type = plain(variable->type);
  if (type == variable->type)
    return variable;
  return variables.try_emplace(variable, makeVariable(variable->name, type, variable->location))
      .first->second;
}

/// For a bit-field, its array of bytes.
Expr PlainRecords::plainMember(const Member &access) {
  const Expr base = plain(access.base);
  const Replacement &replacement = replacementOf(access.base->type->record);
  const unsigned field = replacement.type ? replacement.homes[access.field].field : access.field;
  return makeExpr(base->type->record->fields[field].type, Member{base, field});
}

Expr PlainRecords::plainAggregate(const Expr &expr) {
  const Replacement &replacement = replacementOf(expr->type->record);
  std::vector<Expr> values;
  for (const Field &field : replacement.type->record->fields)
    values.push_back(field.type->isArray() || field.type->isRecord()
                         ? makeExpr(field.type, Aggregate{})
                         : constant(0, field.type));
  for (auto [field, home, given] :
       llvm::zip(expr->type->record->fields, replacement.homes, expr->as<Aggregate>()->elements)) {
    Expr &value = values[home.field];
    if (!field.bitWidth) {
      value = plain(given);
      continue;
    }
    if (field.name.empty())
      continue;
    std::vector<Expr> bytes = value->as<Aggregate>()->elements;
    for (const Piece &piece : piecesOf(home.firstBit, *field.bitWidth)) {
      bytes.resize(std::max<size_t>(bytes.size(), piece.byte + 1), constant(0, byteType()));
      bytes[piece.byte] = simplify(
          merged(bytes[piece.byte], piece, convert(plain(given), wordFor(*field.bitWidth))));
    }
    value = makeExpr(value->type, Aggregate{bytes});
  }
  if (expr->type->record->isUnion)
    values.resize(1);
  return makeExpr(replacement.type, Aggregate{values}, expr->location);
}

Expr PlainRecords::plain(const Expr &expr) {
  if (const auto *use = expr->as<Reference>())
    return reference(plain(use->variable), expr->location);
  if (const auto *access = expr->as<Member>()) {
    const Field *field = bitFieldOf(expr);
    if (!field)
      return plainMember(*access);
    const Home &home = replacementOf(access->base->type->record).homes[access->field];
    return convert(readFrom(plainMember(*access), *field, home.firstBit), expr->type);
  }
  if (expr->is<Aggregate>() && expr->type->isRecord() && plain(expr->type) != expr->type)
    return plainAggregate(expr);
  ExprNode node = *mapOperands(expr, [&](const Expr &operand) { return plain(operand); });
  node.type = plain(node.type);
  if (auto *call = std::get_if<Call>(&node.node)) {
    std::shared_ptr<const Function> &helper = helpers[call->callee];
    if (!helper)
      helper = std::make_shared<const Function>(applyTo(*call->callee));
    call->callee = helper;
  }
  return std::make_shared<const ExprNode>(std::move(node));
}

Stmt PlainRecords::plain(const Stmt &stmt) {
  if (const auto *store = stmt->as<Assign>(); store && bitFieldOf(store->place)) {
    const Member &access = *store->place->as<Member>();
    const auto &setter = replacementOf(access.base->type->record).homes[access.field].setter;
    const Call call{setter,
                    {addressOf(index(plainMember(access), constant(0))),
                     convert(plain(store->value), setter->parameters.back().variable->type)}};
    return makeStmt(Evaluate{makeExpr(voidType(), call)}, stmt->location);
  }
  StmtNode node = *mapOperands(stmt, [&](const Expr &operand) { return plain(operand); });
  if (auto *declaration = std::get_if<Declare>(&node.node))
    declaration->variable = plain(declaration->variable);
  return std::make_shared<const StmtNode>(std::move(node));
}

Function PlainRecords::applyTo(const Function &function) {
  Function made = function;
  made.result = plain(function.result);
  for (Parameter &parameter : made.parameters)
    parameter.variable = plain(parameter.variable);
  made.body = rewriteStmts(function.body, [&](const Stmt &stmt) { return Block{plain(stmt)}; });
  return made;
}

} // namespace hmppc::emit

// What lies behind an Expr.
#pragma once

#include <span>
#include <string>

#include "absl/container/inlined_vector.h"
#include "dimsat/expr.h"
#include "terms/operation.h"

namespace dimsat::internal {

// The greatest depth of an Expr for the algorithms that recurse over one. A sum is as deep as long.
inline constexpr uint32_t kMaxWrittenDepth = 2500;

struct ExprNode {
  static const ExprNode& Of(const Expr& expr) { return *expr.node_; }

  // These do not check their operands, but pass on a fault.
  static Expr Make(Op op, std::span<const Expr> operands, Int value = 0,
                   std::string_view name = {});
  static Expr Number(Int value) { return Make(Op::kNumber, {}, value); }
  static Expr Failed(Fault fault);

  ~ExprNode();

  Int value = 0;  // Of a kNumber or kBoolean; for a kName, whether it is signed.
  std::string name;
  absl::InlinedVector<Expr, 2> operands;
  size_t hash = 0;
  uint32_t size = 1;  // Parts, written out as a tree.
  uint32_t depth = 0;
  Op op = Op::kNumber;
  Fault fault = Fault::kNone;
  bool leads_with_minus = false;  // As `-2`, `-a` and `-a * b` do.
};

template <std::same_as<Expr>... Operands>
Expr Written(Op op, const Operands&... operands) {
  const Expr all[] = {operands...};
  return ExprNode::Make(op, all);
}

// How tightly its text holds together.
Binds BindsOf(const Expr& expr);

}  // namespace dimsat::internal

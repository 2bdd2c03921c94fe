// A pass over a toy loop IR. It drops the bounds checks that cannot fail, and makes indices cheap.
// Expressions go to the solver and come back as trees, never as text.
#include <dimsat/solver.h>

#include <optional>

#include "ir.h"

namespace {

using dimsat::Expr;
using dimsat::Operator;
using toy::Index;

constexpr std::pair<Index::Kind, Operator> kOperators[] = {
    {Index::kAdd, Operator::kAdd},      {Index::kSub, Operator::kSubtract},
    {Index::kMul, Operator::kMultiply}, {Index::kDiv, Operator::kFloorDiv},
    {Index::kMod, Operator::kMod},      {Index::kCall, Operator::kCall}};

Expr ToExpr(const Index& index) {
  if (index.kind == Index::kVariable) return Expr::Symbol(index.name);
  std::vector<Expr> operands;
  for (const Index& operand : index.operands) operands.push_back(ToExpr(operand));
  if (index.kind == Index::kCall) return Expr::Call(index.name, operands);
  for (const auto& [kind, op] : kOperators) {
    if (kind == index.kind) return Expr::Make(op, operands);
  }
  return index.constant;
}

// Nothing if it has an operator that the IR lacks, such as min.
std::optional<Index> ToIndex(const Expr& expr) {
  bool is_whole = true;
  dimsat::Fold<Index> convert([&](const Expr& part, const std::vector<Index>& operands) -> Index {
    if (part.AsConstant()) return toy::Constant(*part.AsConstant());
    if (part.op() == Operator::kName) return toy::Variable(part.name());
    for (const auto& [kind, op] : kOperators) {
      if (op == part.op()) return {kind, 0, part.name(), operands};
    }
    is_whole = false;
    return {};
  });
  const Index index = convert(expr);
  return is_whole ? std::optional(index) : std::nullopt;
}

// Nothing is proved about a Dim that is unknown.
dimsat::Dim ToDim(dimsat::Solver& solver, const Index& index) {
  return solver.ToDim(ToExpr(index)).value_or(dimsat::Dim::Unknown());
}

void MakeCheap(dimsat::Solver& solver, Index& index) {
  index = ToIndex(solver.Cheapest(ToExpr(index))).value_or(index);
}

void Optimize(dimsat::Solver& solver, toy::Loop& loop) {
  MakeCheap(solver, loop.extent);
  const dimsat::Solver::Scope body(solver);
  solver.Assume(solver.Symbol(loop.variable) < ToDim(solver, loop.extent));
  for (toy::Load& load : loop.loads) {
    const dimsat::Dim index = ToDim(solver, load.index);
    load.is_checked = !solver.Proves(index >= 0 && index < ToDim(solver, load.size));
    MakeCheap(solver, load.index);
  }
  for (toy::Loop& inner : loop.inner) Optimize(solver, inner);
}

// Reads a ragged array, whose row r has the entries from start(r) to start(r + 1), each d wide.
toy::Loop RaggedKernel() {
  const Index r = toy::Variable("r");
  const Index j = toy::Variable("j");
  const Index x = toy::Variable("x");
  const Index d = toy::Variable("d");
  const Index one = toy::Constant(1);
  const Index begin = Call("start", r);
  const Index end = Call("start", r + one);
  const Index flat = (begin + j) * d + x;
  const toy::Loop width = {"x", d, {{"bias", flat % d, d}, {"scale", flat / d, end}}, {}};
  const toy::Loop row = {"j", end - begin, {{"next", begin + j + one, end}}, {width}};
  return {"r", toy::Variable("rows"), {}, {row}};
}

}  // namespace

int main() {
  dimsat::Solver solver;
  absl::Status status = solver.DeclareFunction("start", {.range = {.min = 0}});
  status.Update(solver.DeclareFunction("length", {.range = {.min = 0}}));
  // Only the compiler knows how the two are related, so the solver must trust it.
  status.Update(solver.AddRule({.name = "row-length",
                                .left = "start(i + 1)",
                                .right = "start(i) + length(i)",
                                .guard = "i >= 0",
                                .trusted = true}));
  if (!status.ok()) {
    std::cerr << status << "\n";
    return 1;
  }

  toy::Loop kernel = RaggedKernel();
  Print(kernel);
  Optimize(solver, kernel);
  std::cout << "\nbecomes\n\n";
  Print(kernel);
}

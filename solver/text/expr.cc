#include "dimsat/expr.h"

#include <algorithm>
#include <ostream>

#include "dimsat/solver.h"
#include "text/expr_node.h"

namespace dimsat {
namespace internal {

Expr ExprNode::Make(Op op, std::span<const Expr> operands, Int value, std::string_view name) {
  constexpr uint32_t kMaxParts = 2'000'000;
  auto node = std::make_shared<ExprNode>();
  node->op = op;
  node->value = value;
  node->name = name;
  node->hash = name.empty() ? static_cast<size_t>(value) : std::hash<std::string_view>()(name);
  const auto mix = [&](size_t part) {
    node->hash = (node->hash + part) * 0x9E3779B97F4A7C15;
    node->hash ^= node->hash >> 29;
  };
  mix(static_cast<size_t>(op) << 48);
  for (const Expr& operand : operands) {
    if (!operand.ok()) return operand;
    mix(operand.Hash());
    node->size += Of(operand).size;
    node->depth = std::max(node->depth, Of(operand).depth + 1);
    if (node->size > kMaxParts) return Failed(Fault::kTooLarge);
  }
  node->operands.assign(operands.begin(), operands.end());
  node->leads_with_minus = op == Op::kNegate || (op == Op::kNumber && value < 0) ||
                           (op == Op::kMultiply && Of(operands[0]).leads_with_minus);
  return Expr(std::move(node));
}

Expr ExprNode::Failed(Fault fault) {
  auto node = std::make_shared<ExprNode>();
  node->fault = fault;
  return Expr(std::move(node));
}

// A long sum is a deep tree, which plain destructors would recurse through. The outermost one on
// each thread frees the large parts in a loop instead.
ExprNode::~ExprNode() {
  constexpr uint32_t kShallow = 64;
  if (size <= kShallow) return;
  thread_local std::vector<Expr>* postponed = nullptr;
  std::vector<Expr> own;
  const bool is_outermost = postponed == nullptr;
  if (is_outermost) postponed = &own;
  std::move(operands.begin(), operands.end(), std::back_inserter(*postponed));
  while (!own.empty()) {
    const Expr last = std::move(own.back());
    own.pop_back();
  }
  if (is_outermost) postponed = nullptr;
}

namespace {

bool Suits(Op op, const std::vector<Expr>& operands) {
  const OperatorInfo& info = InfoOf(op);
  if (operands.empty() || (op != Op::kCall && operands.size() != info.arity)) return false;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_condition() != (i < info.conditions)) return false;
  }
  if (info.kind == nullptr || !info.kind->has_factor) return true;
  const ExprNode& numerator = ExprNode::Of(operands[operands.size() - 2]);
  const ExprNode& denominator = ExprNode::Of(operands.back());
  return numerator.op == Op::kNumber && denominator.op == Op::kNumber && denominator.value != 0;
}

Expr MakeChecked(Op op, const std::vector<Expr>& operands, std::string_view name) {
  const auto failed = std::ranges::find_if_not(operands, &Expr::ok);
  if (failed != operands.end()) return *failed;
  if (!Suits(op, operands)) return ExprNode::Failed(Fault::kBadOperands);
  if (op == Op::kCall && !IsSymbolName(name)) return ExprNode::Failed(Fault::kBadFunction);
  return ExprNode::Make(op, operands, 0, name);
}

}  // namespace
}  // namespace internal

using internal::ExprNode;
using internal::Fault;

Expr Expr::Symbol(std::string_view name, Domain domain) {
  if (!IsSymbolName(name)) return ExprNode::Failed(Fault::kBadSymbol);
  return ExprNode::Make(Operator::kName, {}, domain == Domain::kSigned ? 1 : 0, name);
}

Expr Expr::Make(Operator op, const std::vector<Expr>& operands) {
  return internal::MakeChecked(op, operands, {});
}

Expr Expr::Call(std::string_view function, const std::vector<Expr>& arguments) {
  return internal::MakeChecked(Operator::kCall, arguments, function);
}

Expr Expr::With(const std::vector<Expr>& operands) const {
  if (operands.empty() && node_->operands.empty()) return *this;
  return internal::MakeChecked(op(), operands, name());
}

bool Expr::ok() const { return node_->fault == Fault::kNone; }
std::string_view Expr::problem() const { return Describe(node_->fault); }
Operator Expr::op() const { return node_->op; }
std::span<const Expr> Expr::operands() const { return node_->operands; }
bool Expr::is_condition() const { return op() == Operator::kBoolean || op() >= Operator::kEqual; }
const std::string& Expr::name() const { return node_->name; }
size_t Expr::Hash() const { return node_->hash; }

Domain Expr::domain() const {
  return op() == Operator::kName && node_->value == 0 ? Domain::kNonNegative : Domain::kSigned;
}

std::optional<int64_t> Expr::AsConstant() const {
  const bool is_constant = ok() && (op() == Operator::kNumber || op() == Operator::kBoolean);
  if (!is_constant || !internal::Fits64(node_->value)) return std::nullopt;
  return static_cast<int64_t>(node_->value);
}

bool Expr::SameAs(const Expr& other) const {
  if (Hash() != other.Hash()) return false;
  absl::InlinedVector<std::pair<const ExprNode*, const ExprNode*>, 8> pending = {
      {node_.get(), other.node_.get()}};
  while (!pending.empty()) {
    const auto [a, b] = pending.back();
    pending.pop_back();
    if (a == b) continue;
    if (a->op != b->op || a->value != b->value || a->name != b->name || a->fault != b->fault ||
        a->operands.size() != b->operands.size()) {
      return false;
    }
    for (size_t i = 0; i < a->operands.size(); ++i) {
      pending.emplace_back(a->operands[i].node_.get(), b->operands[i].node_.get());
    }
  }
  return true;
}

std::ostream& operator<<(std::ostream& out, const Expr& expr) { return out << expr.ToString(); }

}  // namespace dimsat

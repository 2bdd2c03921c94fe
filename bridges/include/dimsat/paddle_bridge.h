// Paddle's symbol::DimExpr to Dim and back, and the questions of its ShapeConstraintIRAnalysis.
//
//   dimsat::PaddleBridge bridge(analysis.constraints_manager());
//   bridge.IsEqual((S0 + 1) * 2, S0 + S0 + 2);  // true
//   bridge.Simplify((S0 * 4 + 2) / 2);          // Add(Mul(S0, 2), 1)
//
// It needs the headers and the library of Paddle 3, which nothing else in dimsat does.
//
// Div truncates, as Paddle's does on constants. Broadcast means the same wherever its operands are
// compatible. An expression that divides by zero has no value, so S0 / S0 equals 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/solver.h"
#include "paddle/pir/include/dialect/shape/utils/constraints_manager.h"
#include "paddle/pir/include/dialect/shape/utils/dim_expr.h"

namespace dimsat {

// A question gives true only if it is proved; false says nothing. Constraints that are found to
// contradict each other prove nothing. Not thread-safe.
class PaddleBridge {
 public:
  using DimExpr = ::symbol::DimExpr;
  using Shape = std::vector<DimExpr>;

  // Paddle takes every symbol to be at least 1. Pass 0 where tensors may be empty, and nullopt
  // where symbols stand for elements, which may be negative.
  explicit PaddleBridge(std::optional<int64_t> least_symbol = 1) : least_symbol_(least_symbol) {}

  // Starts from what `constraints` holds now. An input's own range replaces `least_symbol`.
  explicit PaddleBridge(const ::symbol::ConstraintsManager& constraints,
                        std::optional<int64_t> least_symbol = 1)
      : least_symbol_(least_symbol) {
    for (const auto& [input, range] : constraints.input_ranges()) {
      if (input.isa<std::string>()) Declare(input.dyn_cast<std::string>(), range.min);
    }
    for (const auto& [input, range] : constraints.input_ranges()) {
      solver_.Assume(ToDim(input) >= range.min && ToDim(input) <= range.max);
    }
    constraints.VisitEqualClusters([this](const std::vector<DimExpr>& cluster) {
      for (const DimExpr& member : cluster) AddEqualCstr(cluster.front(), member);
    });
    for (const DimExpr& extent : constraints.gtones()) AddGreatThanOneCstr(extent);
    for (const auto& pair : constraints.broadcastables()) {
      AddBroadcastableCstr(pair->lhs, pair->rhs);
    }
  }

  // For the facts and the claims that Paddle cannot state, such as `Mod(ToDim(S0), 8) == 0`. A
  // symbol that is first converted inside a Scope loses its lower bound when that ends.
  Solver& solver() { return solver_; }

  // Not ok() only past one of the solver's limits, or for a division by the constant 0.
  Dim ToDim(const DimExpr& expr) {
    const auto reduce = [this](const auto& list, Dim (*combine)(const Dim&, const Dim&)) {
      std::optional<Dim> result;
      for (const DimExpr& operand : *list.operands) {
        result = result ? combine(*result, ToDim(operand)) : ToDim(operand);
      }
      return result.value_or(Dim::Unknown());
    };
    return expr.Match(
        [](int64_t number) { return Dim(number); },
        [&](const std::string& name) { return Declare(name, least_symbol_); },
        [&](const ::symbol::Negative<DimExpr>& negative) { return -ToDim(negative->data); },
        [&](const ::symbol::Add<DimExpr>& sum) { return reduce(sum, operator+); },
        [&](const ::symbol::Mul<DimExpr>& product) { return reduce(product, operator*); },
        [&](const ::symbol::Div<DimExpr>& div) {
          return TruncDiv(ToDim(div->lhs), ToDim(div->rhs));
        },
        [&](const ::symbol::Max<DimExpr>& max) { return reduce(max, Max); },
        [&](const ::symbol::Min<DimExpr>& min) { return reduce(min, Min); },
        [&](const ::symbol::Broadcast<DimExpr>& all) { return reduce(all, Broadcast); });
  }

  // An expression that is equal under the constraints, and that Paddle has not simplified. What
  // DimExpr lacks is spelt out: a remainder with Div, and a select with Min and Max. Fails on
  // scale32, a user's function, a number beyond 64 bits and a divisor that may be 0.
  absl::StatusOr<DimExpr> ToDimExpr(const Dim& dim) {
    if (!dim.ok()) return absl::InvalidArgumentError(std::string(dim.problem()));
    if (!solver_.Owns(dim)) return absl::InvalidArgumentError("it comes from another solver");
    using Result = absl::StatusOr<DimExpr>;
    return Fold<Result>([this](const Expr& part, const std::vector<Result>& results) -> Result {
      std::vector<DimExpr> operands;
      for (const Result& result : results) {
        if (!result.ok()) return result;
        operands.push_back(*result);
      }
      if (std::optional<DimExpr> written = Write(part, operands)) return *std::move(written);
      return absl::InvalidArgumentError("no DimExpr is equal to " + part.ToString());
    })(dim);
  }

  void AddEqualCstr(const DimExpr& a, const DimExpr& b) { solver_.Assume(ToDim(a) == ToDim(b)); }
  void AddGreatThanOneCstr(const DimExpr& a) { solver_.Assume(ToDim(a) > 1); }
  void AddBroadcastableCstr(const DimExpr& a, const DimExpr& b) {
    solver_.Assume(Broadcastable(ToDim(a), ToDim(b)));
  }

  bool IsEqual(const DimExpr& a, const DimExpr& b) { return Holds(ToDim(a) == ToDim(b)); }
  bool IsGreatThanOne(const DimExpr& a) { return Holds(ToDim(a) > 1); }
  bool IsBroadcastable(const DimExpr& a, const DimExpr& b) {
    return Holds(Broadcastable(ToDim(a), ToDim(b)));
  }

  // These take `analysis.GetShapeOrDataForValue(value).shape()`.
  bool IsShapeEqual(const Shape& a, const Shape& b) {
    bool equal = a.size() == b.size();
    for (size_t axis = 0; equal && axis < a.size(); ++axis) equal = IsEqual(a[axis], b[axis]);
    return equal;
  }
  bool IsSameNumel(const Shape& a, const Shape& b) { return Holds(Product(a) == Product(b)); }
  // False if an axis is out of range.
  bool IsProductEqual(const Shape& a, const std::vector<int>& a_axes, const Shape& b,
                      const std::vector<int>& b_axes) {
    return Holds(Product(a, a_axes) == Product(b, b_axes));
  }

  // An expression that is equal under the constraints: a smaller one if it is found, else `expr`.
  DimExpr Simplify(const DimExpr& expr) {
    const absl::StatusOr<DimExpr> simpler = ToDimExpr(solver_.Simplify(ToDim(expr)));
    return simpler.ok() && Size(*simpler) < Size(expr) ? *simpler : expr;
  }

 private:
  bool Holds(const Predicate& claim) { return solver_.Prove(claim).proved(); }

  Dim Declare(const std::string& name, std::optional<int64_t> least) {
    const auto [entry, is_new] = symbols_.try_emplace(name);
    Dim& dim = entry->second;
    if (!is_new) return dim;
    const Domain domain = least >= 0 ? Domain::kNonNegative : Domain::kSigned;
    // Any text is a name in Paddle.
    dim = names_.contains(name) ? Dim::Unknown() : solver_.Symbol(name, domain);
    if (!dim.ok()) dim = solver_.FreshSymbol("renamed", domain);
    names_[dim.ToString()] = name;
    if (least) solver_.Assume(dim >= *least);
    return dim;
  }

  Dim Product(const Shape& shape) {
    Dim product = 1;
    for (const DimExpr& extent : shape) product *= ToDim(extent);
    return product;
  }

  Dim Product(const Shape& shape, const std::vector<int>& axes) {
    Dim product = 1;
    for (const int axis : axes) {
      product *= static_cast<size_t>(axis) < shape.size() ? ToDim(shape[axis]) : Dim::Unknown();
    }
    return product;
  }

  static size_t Size(const DimExpr& expr) {
    return expr.Match(
        [](int64_t) -> size_t { return 1; }, [](const std::string&) -> size_t { return 1; },
        [](const ::symbol::Negative<DimExpr>& negative) { return 1 + Size(negative->data); },
        [](const ::symbol::Div<DimExpr>& div) { return 1 + Size(div->lhs) + Size(div->rhs); },
        [](const auto& list) {
          size_t size = 1;
          for (const DimExpr& operand : *list.operands) size += Size(operand);
          return size;
        });
  }

  // Paddle's own operators would simplify as they build, and not always correctly.
  template <template <typename> class Kind>
  static DimExpr Join(const DimExpr& a, const DimExpr& b) {
    ::symbol::List<DimExpr> operands;
    for (const DimExpr* side : {&a, &b}) {
      if (side->isa<Kind<DimExpr>>()) {
        for (const DimExpr& x : *side->dyn_cast<Kind<DimExpr>>().operands) operands->push_back(x);
      } else {
        operands->push_back(*side);
      }
    }
    return Kind<DimExpr>{operands};
  }
  static DimExpr Plus(const DimExpr& a, const DimExpr& b) { return Join<::symbol::Add>(a, b); }
  static DimExpr Times(const DimExpr& a, const DimExpr& b) { return Join<::symbol::Mul>(a, b); }
  static DimExpr Least(const DimExpr& a, const DimExpr& b) { return Join<::symbol::Min>(a, b); }
  static DimExpr Most(const DimExpr& a, const DimExpr& b) { return Join<::symbol::Max>(a, b); }
  static DimExpr Over(const DimExpr& a, const DimExpr& b) { return ::symbol::Div<DimExpr>(a, b); }
  static DimExpr Minus(const DimExpr& a, const DimExpr& b) { return Plus(a, Negated(b)); }
  static DimExpr Negated(const DimExpr& a) {
    if (a.isa<int64_t>() && a.dyn_cast<int64_t>() != INT64_MIN) return -a.dyn_cast<int64_t>();
    return ::symbol::Negative<DimExpr>(a);
  }

  // A condition is written as 1 or 0.
  static DimExpr Exceeds(const DimExpr& a, const DimExpr& b) {
    return Least(Most(Minus(a, b), 0), 1);
  }
  static DimExpr Differs(const DimExpr& a, const DimExpr& b) {
    return Plus(Exceeds(a, b), Exceeds(b, a));
  }
  static DimExpr Choose(const DimExpr& condition, const DimExpr& a, const DimExpr& b) {
    return Plus(Times(condition, Minus(a, b)), b);
  }

  // `b` is not 0.
  DimExpr Floor(const DimExpr& a, const DimExpr& b) {
    if (Holds(ToDim(b) > 0)) {
      if (Holds(ToDim(a) >= 0)) return Over(a, b);
      return Over(Minus(a, Times(Exceeds(0, a), Minus(b, 1))), b);
    }
    // Truncation went up if the remainder and the divisor differ in sign.
    const DimExpr remainder = Minus(a, Times(Over(a, b), b));
    return Minus(Over(a, b), Exceeds(0, Times(remainder, b)));
  }

  std::optional<DimExpr> WriteDivision(Operator op, const DimExpr& a, const DimExpr& b) {
    // DimExpr is not lazy, so even a branch that is not chosen must not divide by zero.
    if (!Holds(ToDim(b) != 0)) return std::nullopt;
    if (op == Operator::kTruncDiv) return Over(a, b);
    if (op == Operator::kFloorDiv) return Floor(a, b);
    if (op == Operator::kCeilDiv) return Negated(Floor(Negated(a), b));
    return Minus(a, Times(Floor(a, b), b));
  }

  DimExpr WriteBroadcast(const DimExpr& a, const DimExpr& b) {
    if (IsBroadcastable(a, b)) return Join<::symbol::Broadcast>(a, b);
    if (Holds(ToDim(a) >= 1 && ToDim(b) >= 1)) return Most(a, b);
    return Choose(Differs(a, 1), Choose(Differs(b, 1), Most(a, b), a), b);
  }

  DimExpr WriteSymbol(const Expr& symbol) {
    if (const auto known = names_.find(symbol.name()); known != names_.end()) return known->second;
    // It was declared through solver(), and keeps its domain when it comes back.
    std::string name = symbol.name();
    while (symbols_.contains(name)) name += '_';
    symbols_[name] = solver_.Symbol(symbol.name(), symbol.domain());
    return names_[symbol.name()] = name;
  }

  std::optional<DimExpr> Write(const Expr& part, const std::vector<DimExpr>& x) {
    switch (part.op()) {
      case Operator::kNumber:
      case Operator::kBoolean:
        return part.AsConstant();
      case Operator::kName:
        return WriteSymbol(part);
      case Operator::kNegate:
        return Negated(x[0]);
      case Operator::kAdd:
        return Plus(x[0], x[1]);
      case Operator::kSubtract:
        return Minus(x[0], x[1]);
      case Operator::kMultiply:
        return x[0].isa<int64_t>() ? Times(x[1], x[0]) : Times(x[0], x[1]);  // Paddle's order.
      case Operator::kFloorDiv:
      case Operator::kCeilDiv:
      case Operator::kTruncDiv:
      case Operator::kMod:
        return WriteDivision(part.op(), x[0], x[1]);
      case Operator::kMin:
      case Operator::kAnd:
        return Least(x[0], x[1]);
      case Operator::kMax:
      case Operator::kOr:
        return Most(x[0], x[1]);
      case Operator::kAbs:
        return Most(x[0], Negated(x[0]));
      case Operator::kBroadcast:
        return WriteBroadcast(x[0], x[1]);
      case Operator::kSelect:
        return Choose(x[0], x[1], x[2]);
      case Operator::kCount:
        return x[0];
      case Operator::kEqual:
        return Minus(1, Differs(x[0], x[1]));
      case Operator::kNotEqual:
        return Differs(x[0], x[1]);
      case Operator::kLess:
        return Exceeds(x[1], x[0]);
      case Operator::kLessEqual:
        return Minus(1, Exceeds(x[0], x[1]));
      case Operator::kGreater:
        return Exceeds(x[0], x[1]);
      case Operator::kGreaterEqual:
        return Minus(1, Exceeds(x[1], x[0]));
      case Operator::kNot:
        return Minus(1, x[0]);
      default:
        return std::nullopt;
    }
  }

  Solver solver_;
  std::optional<int64_t> least_symbol_;
  std::unordered_map<std::string, Dim> symbols_;        // By Paddle's name.
  std::unordered_map<std::string, std::string> names_;  // Paddle's, by the solver's.
};

}  // namespace dimsat

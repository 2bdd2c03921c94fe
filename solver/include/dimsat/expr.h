// An expression as it is written: a tree of operators, to walk and to turn into another IR.
//
//   Fold<Value*> emit([&](const Expr& e, const std::vector<Value*>& x) {
//     switch (e.op()) {
//       case Operator::kName: return variables.at(e.name());
//       case Operator::kAdd: return builder.Add(x[0], x[1]);
//       ...
//     }
//   });
//   Value* index = emit(solver.Simplify(dim));
//
// A Dim is a normal form, and forgets how it was built. An Expr remembers. It belongs to no solver,
// is immutable and cheap to copy, and may be shared between threads.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "dimsat/dim.h"

namespace dimsat {

// Each means what the function or operator of that name in dim.h means, and has two operands unless
// noted: `min(a, b, c)` is a kMin of a kMin.
enum class Operator : uint8_t {
  kNumber,   // No operands; see AsConstant.
  kName,     // No operands: a symbol.
  kBoolean,  // No operands; AsConstant is 0 or 1.
  kNegate,   // One operand.
  kAdd,
  kSubtract,
  kMultiply,
  kFloorDiv,
  kCeilDiv,
  kTruncDiv,
  kMod,
  kMin,
  kMax,
  kAbs,  // One operand.
  kBroadcast,
  kSelect,   // A condition and two numbers, of which only the chosen one is evaluated.
  kScale32,  // x, and the constant numerator and denominator of the factor.
  kCall,     // The arguments of the user's function called name().
  kCount,    // One condition: 1 for true and 0 for false.
  // The rest give conditions.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kNot,  // One condition.
  kAnd,  // Two conditions, of which the second is evaluated only if the first leaves it open.
  kOr,
};

// "number", "symbol", "add", "floordiv", "less_equal" and so on, and the reverse.
std::string_view Name(Operator op);
std::optional<Operator> OperatorNamed(std::string_view name);

namespace internal {
struct ExprNode;
}

class Expr {
 public:
  // The form that ToString prints, so `a % b` is a kMod. It is defined wherever the argument is: in
  // the rare case that the printed order of an `and` is not, its divisors are tested first.
  Expr(const Dim& dim);
  Expr(const Predicate& predicate);
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Expr(T constant) : Expr(Dim(constant)) {}

  // These build exactly what they are given. The result is not ok() if an operand is not, if the
  // operands do not suit the operator, or if written out it would have over two million parts.
  static Expr Symbol(std::string_view name, Domain domain = Domain::kNonNegative);
  static Expr Make(Operator op, const std::vector<Expr>& operands);
  static Expr Call(std::string_view function, const std::vector<Expr>& arguments);
  // The same operator, name or constant, over other operands.
  Expr With(const std::vector<Expr>& operands) const;

  // One that is not ok() is a kNumber with no constant.
  bool ok() const;
  std::string_view problem() const;

  Operator op() const;
  std::span<const Expr> operands() const;
  bool is_condition() const;
  // Of a kName or a kCall.
  const std::string& name() const;
  // Of a kName.
  Domain domain() const;
  // Of a kNumber or a kBoolean. Empty for a number beyond 64 bits, whose digits ToString has.
  std::optional<int64_t> AsConstant() const;

  // Python syntax, which Solver::ParseExpr reads back. The portable one marks signed symbols.
  std::string ToString() const;
  std::string ToPortableString() const;

  // Whether the two are written alike.
  bool SameAs(const Expr& other) const;
  size_t Hash() const;

  // For hash tables.
  struct Hasher {
    size_t operator()(const Expr& expr) const { return expr.Hash(); }
  };
  struct Same {
    bool operator()(const Expr& a, const Expr& b) const { return a.SameAs(b); }
  };

 private:
  friend struct internal::ExprNode;
  explicit Expr(std::shared_ptr<internal::ExprNode> node) : node_(std::move(node)) {}

  std::shared_ptr<internal::ExprNode> node_;
};

std::ostream& operator<<(std::ostream& out, const Expr& expr);

// Turns expressions into values of T, operands first. `visit` sees each distinct part once in the
// life of the Fold, so what several expressions share is built once. It does not recurse.
//
// It visits both branches of a kSelect, and both sides of a kAnd or kOr. An IR that evaluates them
// all must not trap on a division by zero there.
template <typename T>
class Fold {
 public:
  using Visit = std::function<T(const Expr& part, const std::vector<T>& operands)>;

  explicit Fold(Visit visit) : visit_(std::move(visit)) {}

  T operator()(const Expr& expr) {
    struct Frame {
      const Expr* part;
      std::vector<T> operands;
    };
    std::vector<Frame> stack = {{&expr, {}}};
    auto found = done_.find(expr);
    while (true) {
      if (found != done_.end()) {
        stack.pop_back();
        if (stack.empty()) return found->second;
        stack.back().operands.push_back(found->second);
      }
      const Frame& top = stack.back();
      if (top.operands.size() == top.part->operands().size()) {
        found = done_.emplace(*top.part, visit_(*top.part, top.operands)).first;
      } else {
        const Expr& next = top.part->operands()[top.operands.size()];
        found = done_.find(next);
        stack.push_back({&next, {}});
      }
    }
  }

 private:
  Visit visit_;
  std::unordered_map<Expr, T, Expr::Hasher, Expr::Same> done_;
};

}  // namespace dimsat

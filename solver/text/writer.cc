// An Expr as Python text. It has the parentheses that Python needs, and those that a reader does:
// `(a // 2) * b`, `(a and b) or c`.
#include <array>
#include <charconv>

#include "text/expr_node.h"

namespace dimsat {
namespace internal {
namespace {

// Keeps what is left to write on a stack of its own, last first, since a long sum is a deep tree.
class TextWriter {
 public:
  explicit TextWriter(bool portable) : portable_(portable) {}

  std::string Write(const Expr& expr) {
    if (!expr.ok()) return "<" + std::string(expr.problem()) + ">";
    // A bare condition would be read back as one.
    if (expr.op() == Op::kCount) return "select(" + Write(expr.operands()[0]) + ", 1, 0)";
    for (Begin(expr); !pending_.empty();) {
      const Item item = pending_.back();
      pending_.pop_back();
      text_ += item.text;
      if (item.is_factor) {
        Factor(item.expr[0], item.expr[1]);
      } else if (item.expr != nullptr) {
        Begin(*item.expr);
      }
    }
    return std::move(text_);
  }

 private:
  struct Item {
    std::string_view text;  // Comes first.
    const Expr* expr = nullptr;
    bool is_factor = false;  // `expr` is a numerator, and its denominator follows it.
  };

  void Push(const Expr& operand, bool is_bare) {
    if (!is_bare) pending_.push_back({")"});
    pending_.push_back({is_bare ? "" : "(", &operand});
  }

  void Begin(const Expr& expr) {
    const ExprNode& node = ExprNode::Of(expr);
    const OperatorInfo& info = InfoOf(node.op);
    if (node.op == Op::kNumber) {
      text_ += ToDecimal(node.value);
    } else if (node.op == Op::kBoolean) {
      text_ += node.value != 0 ? "True" : "False";
    } else if (node.op == Op::kName) {
      text_ += portable_ && node.value != 0 ? "signed(" + node.name + ")" : node.name;
    } else if (node.op == Op::kCount) {
      Push(node.operands[0], /*is_bare=*/false);
    } else if (info.sign.empty()) {
      Call(node, info);
    } else if (info.arity == 1) {
      text_ += info.sign;
      Push(node.operands[0], BindsOf(node.operands[0]) == Binds::kAtom);
    } else {
      Infix(node, info);
    }
  }

  void Infix(const ExprNode& node, const OperatorInfo& info) {
    const Expr& left = node.operands[0];
    const Expr& right = node.operands[1];
    const Binds tighter = info.binds <= Binds::kAnd          ? Binds::kNot
                          : info.binds == Binds::kComparison ? Binds::kSum
                          : info.binds == Binds::kSum        ? Binds::kQuotient
                                                             : Binds::kAtom;
    const bool chains = info.binds <= Binds::kAnd
                            ? left.op() == node.op
                            : info.binds != Binds::kComparison && BindsOf(left) >= info.binds;
    Push(right, BindsOf(right) >= tighter);
    pending_.push_back({info.sign});
    Push(left, chains || node.leads_with_minus || BindsOf(left) >= tighter);
  }

  void Call(const ExprNode& node, const OperatorInfo& info) {
    text_.append(node.op == Op::kCall ? node.name : info.name).append("(");
    pending_.push_back({")"});
    std::span<const Expr> operands = node.operands;
    if (info.kind != nullptr && info.kind->has_factor) {
      pending_.push_back({", ", &operands[operands.size() - 2], /*is_factor=*/true});
      operands = operands.first(operands.size() - 2);
    }
    const bool is_variadic = info.kind != nullptr && info.kind->arity == kAnyArity;
    for (; is_variadic && operands[0].op() == node.op; operands = operands[0].operands()) {
      pending_.push_back({", ", &operands[1]});
    }
    for (size_t i = operands.size(); i > 0; --i) {
      pending_.push_back({i > 1 ? ", " : "", &operands[i - 1]});
    }
  }

  void Factor(const Expr& numerator, const Expr& denominator) {
    std::array<char, 32> digits{};
    const float factor =
        Float32Factor(ExprNode::Of(numerator).value, ExprNode::Of(denominator).value);
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), factor).ptr);
  }

  bool portable_;
  std::string text_;
  absl::InlinedVector<Item, 16> pending_;
};

}  // namespace

Binds BindsOf(const Expr& expr) {
  return ExprNode::Of(expr).leads_with_minus ? Binds::kSum : InfoOf(expr.op()).binds;
}

}  // namespace internal

std::string Expr::ToString() const { return internal::TextWriter(/*portable=*/false).Write(*this); }

std::string Expr::ToPortableString() const {
  return internal::TextWriter(/*portable=*/true).Write(*this);
}

}  // namespace dimsat

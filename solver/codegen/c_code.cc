#include "codegen/c_code.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "codegen/c_language.h"
#include "codegen/part_prover.h"
#include "text/expr_node.h"

namespace dimsat::internal {
namespace {

struct CText {
  std::string text;
  Binds binds = Binds::kAtom;  // kProduct stands for all of *, / and %.
  bool is_wide = false;        // Has the type of the symbols, where a literal is only an int.
  // A checked operation in it may fail. What was proved of its value then need not hold.
  bool may_fail = false;

  std::string AtLeast(Binds needed) const { return binds < needed ? "(" + text + ")" : text; }
};

// The host's text, safe to use as an operand.
std::string Enclosed(const std::string& text) {
  const auto is_tight = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '[' || c == ']';
  };
  return std::ranges::all_of(text, is_tight) ? text : "(" + text + ")";
}

class CWriter {
 public:
  CWriter(PartProver& prover, const COptions& options) : prover_(prover), options_(options) {}

  absl::StatusOr<CCode> Run(const Expr& expr) {
    if (options_.failure_flag.empty()) prover_.AssumeDefined(expr);
    const CText whole = Write(expr);
    if (!status_.ok()) return status_;
    return CCode{whole.text, std::move(helpers_), whole.may_fail};
  }

 private:
  using Texts = std::vector<CText>;

  CText Write(const Expr& part) {
    Texts x;
    for (const Expr& operand : ComputedOperands(part)) {
      const size_t index = x.empty() || x[0].may_fail ? 0 : x.size();
      x.push_back(prover_.AtOperand(part, index, [&] { return Write(operand); }));
    }
    return Combine(part, x);
  }

  // Not inlined, so that the frames of the recursion stay small.
  [[gnu::noinline]] CText Combine(const Expr& part, const Texts& x) {
    const bool is_doubtful = std::ranges::any_of(x, &CText::may_fail);
    const bool is_checked =
        !options_.failure_flag.empty() && CanFailInC(part.op()) && (is_doubtful || !IsSafe(part));
    CText result = is_checked ? HelperCall(part, x, /*is_checked=*/true) : Unchecked(part, x);
    result.may_fail = is_doubtful || is_checked;
    return result;
  }

  bool IsSafe(const Expr& part) {
    if (!IsDivision(part.op())) return prover_.FitsInt64(part);
    const Expr& divisor = part.operands()[1];
    return prover_.IsAtLeast(divisor, 1) || (prover_.IsNonZero(divisor) && prover_.FitsInt64(part));
  }

  CText Unchecked(const Expr& part, const Texts& x) {
    const Op op = part.op();
    const OperatorInfo& info = InfoOf(op);
    if (op == Op::kName) return {NameOf(part), Binds::kAtom, /*is_wide=*/true};
    if (x.empty()) return Literal(part);
    if (op == Op::kCall) return {NameOf(part) + Arguments(x) + ")"};
    if (op == Op::kCount) return x[0];
    if (op == Op::kNot) return {"!" + x[0].AtLeast(Binds::kAtom), Binds::kNot};
    if (op == Op::kNegate) {
      return {"-" + Widened(x[0]).AtLeast(Binds::kAtom), Binds::kSum, /*is_wide=*/true};
    }
    if (op == Op::kSelect) {
      return {absl::StrCat(x[0].AtLeast(Binds::kNot), " ? ", x[1].AtLeast(Binds::kSum), " : ",
                           x[2].AtLeast(Binds::kSum)),
              Binds::kOr, x[1].is_wide || x[2].is_wide};
    }
    if (op == Op::kAnd || op == Op::kOr) {
      const Binds left = part.operands()[0].op() == op ? info.binds : Binds::kNot;
      return {absl::StrCat(x[0].AtLeast(left), op == Op::kAnd ? " && " : " || ",
                           x[1].AtLeast(Binds::kNot)),
              info.binds};
    }
    if (part.is_condition()) {
      return {x[0].AtLeast(Binds::kSum).append(info.sign) + x[1].AtLeast(Binds::kSum), info.binds};
    }
    if (op == Op::kAdd || op == Op::kSubtract || op == Op::kMultiply) {
      return Infix(x, info.sign, info.binds);
    }
    // C rounds toward zero, which is down if nothing is negative.
    const auto is_non_negative = [&](const Expr& operand) { return prover_.IsAtLeast(operand, 0); };
    if (op == Op::kTruncDiv || ((op == Op::kFloorDiv || op == Op::kMod) &&
                                std::ranges::all_of(part.operands(), is_non_negative))) {
      return Infix(x, op == Op::kMod ? " % " : " / ", Binds::kProduct);
    }
    return HelperCall(part, x, /*is_checked=*/false);
  }

  CText HelperCall(const Expr& part, const Texts& x, bool is_checked) {
    const auto [name, definition] = HelperFor(part.op(), is_checked);
    helpers_[name] = definition;
    std::string text = name + Arguments(x);
    if (const std::span<const Expr> fraction = part.operands().subspan(x.size());
        !fraction.empty()) {
      absl::StrAppendFormat(
          &text, ", %#.9gf",
          Float32Factor(ExprNode::Of(fraction[0]).value, ExprNode::Of(fraction[1]).value));
    }
    if (is_checked) text += ", &" + Enclosed(options_.failure_flag);
    return {text + ")", Binds::kAtom, /*is_wide=*/true};
  }

  // Left open at the end.
  static std::string Arguments(const Texts& x) {
    std::string text;
    for (const CText& argument : x)
      absl::StrAppend(&text, text.empty() ? "(" : ", ", argument.text);
    return text;
  }

  static CText Widened(const CText& operand) {
    if (operand.is_wide) return operand;
    return {"(int64_t)" + operand.AtLeast(Binds::kAtom), Binds::kAtom, /*is_wide=*/true};
  }

  static CText Infix(const Texts& x, std::string_view sign, Binds binds) {
    const CText left = x[1].is_wide ? x[0] : Widened(x[0]);
    const Binds right = binds == Binds::kSum ? Binds::kProduct : Binds::kAtom;
    return {left.AtLeast(binds).append(sign) + x[1].AtLeast(right), binds, /*is_wide=*/true};
  }

  CText Literal(const Expr& number) {
    const std::optional<int64_t> value = number.AsConstant();
    if (!value) status_ = absl::OutOfRangeError(number.ToString() + " does not fit 64 bits");
    if (value == INT64_MIN) return {"INT64_MIN", Binds::kAtom, /*is_wide=*/true};
    return {std::to_string(value.value_or(0)), value < 0 ? Binds::kSum : Binds::kAtom};
  }

  std::string NameOf(const Expr& part) {
    const auto found = options_.names.find(part.name());
    if (found != options_.names.end()) return Enclosed(found->second);
    if (IsReservedInC(part.name())) {
      status_ = absl::InvalidArgumentError(
          absl::StrFormat("'%s' is reserved in C, and needs another name", part.name()));
    }
    return part.name();
  }

  PartProver& prover_;
  const COptions& options_;
  std::map<std::string, std::string> helpers_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<CCode> WriteC(Prover& prover, const Expr& expr, const COptions& options) try {
  if (ExprNode::Of(expr).depth > kMaxWrittenDepth) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the expression nests more than %d deep", kMaxWrittenDepth));
  }
  PartProver parts(prover);
  return CWriter(parts, options).Run(expr);
} catch (const LimitExceeded& limit) {
  return absl::ResourceExhaustedError(std::string(Describe(limit.fault)));
}

bool FitsInt32(Prover& prover, const Expr& expr) try {
  if (ExprNode::Of(expr).depth > kMaxWrittenDepth) return false;
  PartProver parts(prover);
  parts.AssumeDefined(expr);
  return parts.AllPartsFitInt32(expr);
} catch (const LimitExceeded&) {
  return false;
}

}  // namespace dimsat::internal

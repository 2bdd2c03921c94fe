#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "context/context.h"
#include "dimsat/shapes/broadcast.h"
#include "signature/environment.h"
#include "signature/signature.h"

namespace dimsat::internal {
namespace {

// The pattern for operand or result `i`, or null.
const TensorPattern* PatternAt(const std::vector<TensorPattern>& patterns, int i) {
  if (i < std::ssize(patterns)) return &patterns[static_cast<size_t>(i)];
  return !patterns.empty() && patterns.back().repeats ? &patterns.back() : nullptr;
}

int64_t FixedAxes(std::span<const AxisPattern> axes) {
  return std::count_if(axes.begin(), axes.end(), [](const AxisPattern& a) { return !a.variadic; });
}

bool FitsRank(std::span<const AxisPattern> axes, int64_t rank) {
  const int64_t fixed = FixedAxes(axes);
  return fixed == std::ssize(axes) ? rank == fixed : rank >= fixed;
}

class FormAtNode {
 public:
  FormAtNode(Op& op, const SignatureForm& form) : op_(op), form_(form), environment_(op) {}

  // Whether the operands are there, and their known ranks fit.
  bool Fits() {
    for (int i = 0; i < OperandCount(); ++i) {
      const TensorPattern* pattern = PatternAt(form_.operands, i);
      if (!op_.Has(i)) {
        if (pattern != nullptr && IsNeeded(*pattern)) return false;
      } else if (pattern == nullptr) {
        return false;
      } else if (pattern->kind == TensorPattern::Kind::kAxes) {
        const Symbolic& operand = op_.Input(i);
        if (operand.ranked() && !FitsRank(pattern->axes, operand.shape().rank())) return false;
        rank_open_ |= !operand.ranked() && FixedAxes(pattern->axes) > 0;
      }
    }
    return true;
  }

  // After Fits: whether an operand of unknown rank could have decided it the other way.
  bool rank_open() const { return rank_open_; }

  // Gives each name the first extents that it stands for.
  void Bind() {
    for (int i = 0; i < OperandCount(); ++i) BindOperand(i, PatternAt(form_.operands, i));
    for (const Piece& piece : pieces_) {
      const AxisPattern& axis = *piece.axis;
      if (axis.extent.kind == Syntax::Kind::kName && axis.match != Match::kBroadcastTo) {
        names().try_emplace(axis.extent.text, piece.extents);
      }
    }
  }

  std::optional<bool> Guard() {
    return form_.guard ? op_.Decide(environment_.Truth(*form_.guard)) : true;
  }

  void Apply() {
    for (const Piece& piece : pieces_) {
      if (piece.axis->match != Match::kBroadcast) continue;
      Shape& all = names()[piece.axis->extent.text];
      all = BroadcastShapes(op_, all, piece.extents);
    }
    for (const std::string_view name : open_names_) names().erase(name);
    for (const Piece& piece : pieces_) Solve(piece);
    for (const Piece& piece : pieces_) Constrain(piece);
    CheckTypes();
    for (const Condition& condition : form_.conditions) Impose(condition);
    for (int i = 0; i < op_.output_count(); ++i) {
      if (const TensorPattern* pattern = PatternAt(form_.results, i)) SetResult(i, *pattern);
    }
  }

 private:
  using Match = AxisPattern::Match;

  // The extents that one entry of a pattern matched.
  struct Piece {
    const AxisPattern* axis;
    Shape extents;
    int operand;
  };

  static bool IsNeeded(const TensorPattern& pattern) {
    return pattern.kind == TensorPattern::Kind::kAxes && !pattern.optional && !pattern.repeats;
  }

  std::map<std::string_view, Shape>& names() { return environment_.names(); }
  int OperandCount() const {
    return std::max(op_.input_count(), static_cast<int>(form_.operands.size()));
  }

  // `axes` has at most one variadic entry.
  void Cut(int operand, std::span<const AxisPattern> axes, const Shape& shape) {
    if (!FitsRank(axes, shape.rank())) {
      return op_.Require(false,
                         absl::StrFormat("operand %d has the rank in the signature", operand));
    }
    int64_t next = 0;
    for (const AxisPattern& axis : axes) {
      const int64_t count = axis.variadic ? shape.rank() - FixedAxes(axes) : 1;
      pieces_.push_back({&axis, shape.Slice(next, next + count), operand});
      next += count;
    }
  }

  void BindOperand(int i, const TensorPattern* pattern) {
    if (pattern == nullptr) {
      op_.Check(!op_.Has(i), absl::StrFormat("it has at most %d operands, not %d",
                                             form_.operands.size(), op_.input_count()));
      return;
    }
    if (pattern->kind != TensorPattern::Kind::kAxes || !(IsNeeded(*pattern) || op_.Has(i))) return;
    const std::span<const AxisPattern> axes = pattern->axes;
    if (!op_.Input(i).ranked() && !op_.Input(i).is_list()) {
      for (const AxisPattern& axis : axes) {
        if (axis.match == Match::kBroadcast) open_names_.insert(axis.extent.text);
      }
      return;
    }
    const Shape& shape = op_.ShapeOf(i);
    const auto pin = std::find_if(axes.begin(), axes.end(), [](const auto& a) { return a.at; });
    if (pin == axes.end()) return Cut(i, axes, shape);
    const std::optional<int64_t> place = op_.Simplify(environment_.Integer(*pin->at)).AsConstant();
    if (!place) return op_.GiveUp();
    const int64_t axis = op_.Axis(*place, shape.rank());
    Cut(i, {axes.begin(), pin}, shape.Slice(0, axis));
    Cut(i, {pin, axes.end()}, shape.From(axis));
  }

  void FindUnbound(const Syntax& e, std::set<std::string_view>& unbound) {
    if (e.kind == Syntax::Kind::kName && !names().contains(e.text)) unbound.insert(e.text);
    for (const Syntax& argument : e.arguments) FindUnbound(argument, unbound);
  }

  // Solves an extent such as `3*d + 1` for its one name that has no extents yet.
  void Solve(const Piece& piece) {
    const Syntax& extent = piece.axis->extent;
    if (piece.axis->match != Match::kEqual || extent.kind != Syntax::Kind::kOperator) return;
    std::set<std::string_view> unbound;
    FindUnbound(extent, unbound);
    if (unbound.size() != 1 || !IsLinear(extent, *unbound.begin())) return;
    const auto at = [&](int64_t value) {
      names()[*unbound.begin()] = {value};
      return environment_.Integer(extent);
    };
    const Dim offset = at(0);
    const Dim slope = at(1) - offset;
    const bool solvable = op_.Proves(slope != 0);
    names()[*unbound.begin()] = {solvable ? op_.Simplify(FloorDiv(piece.extents[0] - offset, slope))
                                          : NoDim()};
  }

  static bool Mentions(const Syntax& e, std::string_view name) {
    return (e.kind == Syntax::Kind::kName && e.text == name) ||
           std::any_of(e.arguments.begin(), e.arguments.end(),
                       [&](const Syntax& argument) { return Mentions(argument, name); });
  }

  static bool IsLinear(const Syntax& e, std::string_view name) {
    if (e.kind == Syntax::Kind::kName || !Mentions(e, name)) return true;
    if (e.Is(Operator::kNegate)) return IsLinear(e.arguments[0], name);
    const bool is_product = e.Is(Operator::kMultiply);
    if (!is_product && !e.Is(Operator::kAdd) && !e.Is(Operator::kSubtract)) return false;
    const Syntax& a = e.arguments[0];
    const Syntax& b = e.arguments[1];
    return IsLinear(a, name) && IsLinear(b, name) &&
           !(is_product && Mentions(a, name) && Mentions(b, name));
  }

  std::optional<Shape> Evaluate(const AxisPattern& axis) {
    if (axis.extent.kind == Syntax::Kind::kWildcard) return std::nullopt;
    return axis.variadic ? environment_.List(axis.extent)
                         : Shape{environment_.Integer(axis.extent)};
  }

  void Constrain(const Piece& piece) {
    const AxisPattern& axis = *piece.axis;
    const std::optional<Shape> wanted = Evaluate(axis);
    if (!wanted || axis.match == Match::kBroadcast || wanted->SameAs(piece.extents)) return;
    if (axis.match == Match::kBroadcastTo) return RequireBroadcastsTo(op_, piece.extents, *wanted);
    Shape agreed = op_.RequireSame(
        *wanted, piece.extents, absl::StrFormat("operand %d matches the signature", piece.operand));
    if (axis.extent.kind == Syntax::Kind::kName) names()[axis.extent.text] = std::move(agreed);
  }

  void CheckTypes() {
    for (int i = 0; i < op_.input_count(); ++i) {
      const TensorPattern* pattern = PatternAt(form_.operands, i);
      if (pattern == nullptr || op_.Type(i) == DType::kUnknown) continue;
      const DType wanted = environment_.Type(pattern->dtype, DType::kUnknown);
      if (wanted != DType::kUnknown && wanted != op_.Type(i)) {
        op_.Require(
            false, absl::StrFormat("operand %d is %s, not %s", i, Name(wanted), Name(op_.Type(i))));
      }
    }
  }

  void Impose(const Condition& condition) {
    if (condition.kind == Condition::Kind::kRequirement) {
      return op_.Require(environment_.Truth(condition.first), condition.text);
    }
    const Dim first = environment_.Integer(condition.first);
    names()[condition.text] = {condition.kind == Condition::Kind::kDefinition
                                   ? op_.Simplify(first)
                                   : op_.Fresh(first, environment_.Integer(condition.upper_bound))};
  }

  void SetResult(int i, const TensorPattern& pattern) {
    if (pattern.kind == TensorPattern::Kind::kAnything) return;
    const DType dtype = environment_.Type(pattern.dtype, op_.Type(pattern.operand));
    if (pattern.kind == TensorPattern::Kind::kLikeOperand) {
      if (op_.Has(pattern.operand)) op_.Set(i, op_.Input(pattern.operand).Like(dtype));
      return;
    }
    Shape shape;
    for (const AxisPattern& axis : pattern.axes) {
      std::optional<Shape> extents = Evaluate(axis);
      if (!extents && axis.variadic) return op_.Set(i, Symbolic::Unranked(dtype));
      for (const Dim& extent : extents ? *std::move(extents) : Shape{op_.Fresh()}) {
        if (axis.extent.kind == Syntax::Kind::kName) {
          shape.Append(extent);
          continue;
        }
        op_.RequireAtMost(0, extent, "no extent is negative");
        shape.Append(op_.Simplify(extent));
      }
    }
    op_.Set(i, dtype, std::move(shape));
  }

  Op& op_;
  const SignatureForm& form_;
  Environment environment_;
  std::vector<Piece> pieces_;
  // Broadcast with an operand of unknown rank.
  std::set<std::string_view> open_names_;
  bool rank_open_ = false;
};

}  // namespace

void ApplySignature(Op& op, const Signature& signature) {
  const std::vector<SignatureForm>& forms = signature.forms;
  for (size_t i = 0; i < forms.size(); ++i) {
    FormAtNode form(op, forms[i]);
    // A lone form that does not fit is still applied, to say where.
    if (!form.Fits() && forms.size() > 1) continue;
    form.Bind();
    const std::optional<bool> applies = form.Guard();
    if (applies == false) continue;
    const auto rival = [&](const SignatureForm& other) { return FormAtNode(op, other).Fits(); };
    const auto rest = forms.begin() + static_cast<ptrdiff_t>(i) + 1;
    if (!applies || (form.rank_open() && std::any_of(rest, forms.end(), rival))) {
      op.GiveUp();
    }
    return form.Apply();
  }
  FormAtNode(op, forms.back()).Bind();
  op.Require(false, "its operands and attributes fit a form of its signature");
}

}  // namespace dimsat::internal

void dimsat::Op::Apply(std::string_view signature) {
  auto known = context_.signatures.find(signature);
  if (known == context_.signatures.end()) {
    absl::StatusOr<internal::Signature> parsed = internal::ParseSignature(signature);
    if (!parsed.ok()) {
      Check(false, "its signature is valid: " + std::string(parsed.status().message()));
      return;
    }
    known = context_.signatures
                .emplace(signature, std::make_shared<internal::Signature>(*std::move(parsed)))
                .first;
  }
  ApplySignature(*this, *known->second);
}

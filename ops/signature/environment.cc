#include "signature/environment.h"

#include <algorithm>
#include <array>

namespace dimsat::internal {

Dim Environment::Integer(const Syntax& e) {
  const int operand = static_cast<int>(e.number);
  switch (e.kind) {
    case Syntax::Kind::kNumber:
      return e.number;
    case Syntax::Kind::kName:
      return List(e).value_or(Shape())[0];
    case Syntax::Kind::kAttribute:
      if (!e.arguments.empty() && !op_.node().Int(e.text)) return Integer(e.arguments[0]);
      return op_.Int(e.text);
    case Syntax::Kind::kOperand:
      if (!e.arguments.empty() && !op_.Has(operand)) return Integer(e.arguments[0]);
      return op_.Integer(operand);
    case Syntax::Kind::kOperator:
      return Operate(e);
    case Syntax::Kind::kCall:
      return Call(e);
    default:
      return NoDim();
  }
}

std::optional<Shape> Environment::List(const Syntax& e) {
  if (e.kind == Syntax::Kind::kAttribute) return Shape(op_.Ints(e.text));
  if (e.kind == Syntax::Kind::kOperand) return op_.Integers(static_cast<int>(e.number));
  const auto found = names_.find(e.text);
  return found != names_.end() ? std::optional(found->second) : std::nullopt;
}

Dim Environment::Index(const Syntax& list, const Syntax& index) {
  const bool absent = list.kind == Syntax::Kind::kAttribute
                          ? op_.Ints(list.text).empty()
                          : !op_.Has(static_cast<int>(list.number));
  if (absent && !list.arguments.empty()) return Integer(list.arguments[0]);
  const std::optional<Shape> all = List(list);
  const std::optional<int64_t> place = op_.Simplify(Integer(index)).AsConstant();
  return all && place ? (*all)[op_.Axis(*place, all->rank())] : NoDim();
}

Dim Environment::Operate(const Syntax& e) {
  const std::vector<Syntax>& arguments = e.arguments;
  if (e.op >= Operator::kCount)
    return Select(Truth(e.op == Operator::kCount ? arguments[0] : e), 1, 0);
  if (e.op == Operator::kSelect) {
    const Predicate condition = Truth(arguments[0]);
    if (const std::optional<bool> known = op_.Decide(condition)) {
      return Integer(arguments[*known ? 1 : 2]);
    }
    const Dim if_true = Integer(arguments[1]);
    return Select(condition, if_true, Integer(arguments[2]));
  }
  std::array<Dim, 3> operands;
  for (size_t i = 0; i < arguments.size(); ++i) operands[i] = Integer(arguments[i]);
  return notation::Calculate(e.op, std::span(operands).first(arguments.size()));
}

Dim Environment::Call(const Syntax& e) {
  const std::vector<Syntax>& arguments = e.arguments;
  if (e.Is("opset")) return op_.opset();
  if (e.Is("[]")) return Index(arguments[0], arguments[1]);
  if (e.Is("has")) {
    const Syntax& what = arguments[0];
    const bool has = what.kind == Syntax::Kind::kAttribute
                         ? op_.node().Find(what.text) != nullptr
                         : op_.Has(static_cast<int>(std::min<int64_t>(what.number, kMaxOperands)));
    return has ? 1 : 0;
  }
  const std::optional<Shape> list = List(arguments[0]);
  return !list ? NoDim() : e.Is("rank") ? list->rank() : list->Product();
}

std::string_view Environment::Text(const Syntax& e) const {
  if (e.kind != Syntax::Kind::kAttribute) return e.text;
  return op_.String(e.text, e.arguments.empty() ? "" : Text(e.arguments[0]));
}

Predicate Environment::Truth(const Syntax& e) {
  if (e.kind != Syntax::Kind::kOperator || e.op < Operator::kEqual) return Integer(e) != 0;
  const Syntax& left = e.arguments.front();
  const Syntax& right = e.arguments.back();
  if (e.op < Operator::kNot) {
    const bool text = left.kind == Syntax::Kind::kString || right.kind == Syntax::Kind::kString;
    const Dim a = text ? Text(left).compare(Text(right)) : Integer(left);
    return notation::Compare(e.op, a, text ? 0 : Integer(right));
  }
  Predicate first = Truth(left);
  if (e.op == Operator::kNot) return !first;
  // The second half may read an operand or an attribute that the first has found missing.
  if (e.op == Operator::kAnd) return first.IsFalse() ? first : first && Truth(right);
  return first.IsTrue() ? first : first || Truth(right);
}

DType Environment::Type(const std::vector<Syntax>& sources, DType fallback) {
  for (const Syntax& source : sources) {
    if (source.kind == Syntax::Kind::kOperand) {
      if (op_.Has(static_cast<int>(source.number)))
        return op_.Type(static_cast<int>(source.number));
      continue;
    }
    const DType dtype = source.kind == Syntax::Kind::kAttribute
                            ? op_.TypeAttribute(source.text)
                            : DTypeNamed(source.text).value_or(DType::kUnknown);
    if (dtype != DType::kUnknown) return dtype;
  }
  return sources.empty() ? fallback : DType::kUnknown;
}

}  // namespace dimsat::internal

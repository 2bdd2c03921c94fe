#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "signature/scanner.h"
#include "signature/signature.h"

namespace dimsat::internal {
namespace {

class FormParser {
 public:
  explicit FormParser(Scanner& in) : in_(in) {}

  SignatureForm Parse() {
    SignatureForm form;
    if (!in_.Sees("->") && !in_.Sees("if")) form.operands = ParseTensors(/*is_operand=*/true);
    for (const Scanner::Use& use : in_.TakeUses()) Declare(use);
    if (in_.Accept("if")) form.guard = in_.ParseExpression();
    CheckUses(in_.TakeUses());
    in_.Expect("->");
    if (!in_.AtEnd() && !in_.Sees("where") && !in_.Sees("|")) form.results = ParseTensors(false);
    const std::vector<Scanner::Use> in_results = in_.TakeUses();
    if (in_.Accept("where")) {
      do {
        form.conditions.push_back(ParseCondition());
      } while (in_.Accept(","));
    }
    CheckUses(in_results);
    return form;
  }

 private:
  using Kind = Expression::Kind;

  void Declare(const Scanner::Use& use) {
    if (is_list_.try_emplace(use.name, use.as_list).first->second != use.as_list) {
      in_.Fail(use.position,
               absl::StrFormat("`%s` stands both for one axis and for several", use.name));
    }
  }

  void CheckUses(const std::vector<Scanner::Use>& uses) {
    for (const Scanner::Use& use : uses) {
      if (!is_list_.contains(use.name)) {
        in_.Fail(
            use.position,
            absl::StrFormat("`%s` is in no operand; if it depends on data, add `where 0 <= %s`",
                            use.name, use.name));
      }
      Declare(use);
    }
  }

  std::vector<TensorPattern> ParseTensors(bool is_operand) {
    std::vector<TensorPattern> tensors;
    do {
      if (!tensors.empty() && tensors.back().repeats) in_.Fail("nothing may follow a `*`");
      tensors.push_back(ParseTensor(is_operand));
    } while (in_.Accept(","));
    return tensors;
  }

  Expression ParseTypeName() {
    const size_t start = in_.Position();
    std::string name = in_.Word();
    if (!DTypeNamed(name)) in_.Fail(start, "expected `[`, `_`, or an element type such as int64");
    return {Kind::kName, 0, std::move(name)};
  }

  Expression ParseTypeSource() {
    if (in_.Accept("@")) return {Kind::kAttribute, 0, in_.Word()};
    if (!in_.SeesDigit()) return ParseTypeName();
    return {Kind::kOperand, std::min(in_.Number(), kMaxOperands)};
  }

  TensorPattern ParseTensor(bool is_operand) {
    TensorPattern tensor;
    if (!in_.Accept("_")) {
      if (in_.Accept("type")) {
        in_.Expect("(");
        do {
          tensor.dtype.push_back(ParseTypeSource());
        } while (in_.Accept(","));
        in_.Expect(")");
      } else if (!in_.Sees("[") && !in_.Sees("$")) {
        tensor.dtype.push_back(ParseTypeName());
      }
      if (!is_operand && in_.Accept("$")) {
        tensor.kind = TensorPattern::Kind::kLikeOperand;
        tensor.operand = static_cast<int>(std::min(in_.Number(), kMaxOperands));
      } else {
        tensor.kind = TensorPattern::Kind::kAxes;
        tensor.axes = ParseAxes(is_operand);
      }
    }
    tensor.optional = in_.Accept("?");
    tensor.repeats = in_.Accept("*");
    for (AxisPattern& axis : tensor.axes) {
      const bool bare = axis.extent.text == "..." && axis.match == AxisPattern::Match::kEqual;
      if (bare && is_operand && tensor.repeats) axis.extent = {};
    }
    return tensor;
  }

  std::vector<AxisPattern> ParseAxes(bool is_operand) {
    const size_t start = in_.Position();
    in_.Expect("[");
    std::vector<AxisPattern> axes;
    if (!in_.Sees("]")) {
      do {
        axes.push_back(ParseAxis(is_operand));
      } while (in_.Accept(","));
    }
    in_.Expect("]");
    const auto variadic = [](const AxisPattern& axis) { return axis.variadic; };
    const auto pin =
        std::find_if(axes.begin(), axes.end(), [](const auto& axis) { return axis.at; });
    if (is_operand && (std::count_if(axes.begin(), pin, variadic) > 1 ||
                       std::count_if(pin, axes.end(), variadic) > 1)) {
      in_.Fail(start, "two `...` need an axis with `at` between them");
    }
    return axes;
  }

  AxisPattern ParseAxis(bool is_operand) {
    AxisPattern axis;
    if (is_operand && in_.Accept("~")) {
      axis.match = AxisPattern::Match::kBroadcast;
    } else if (is_operand && in_.Accept("^")) {
      axis.match = AxisPattern::Match::kBroadcastTo;
    }
    const size_t start = in_.Position();
    axis.variadic = in_.Accept("...");
    if (!axis.variadic) {
      axis.extent = in_.ParseExpression();
      if (is_operand && in_.Accept("at")) axis.at = in_.ParseExpression();
    } else if (in_.Sees(",") || in_.Sees("]")) {
      // The bare `...` is a name too: in a result, it stands for the first one in the operands.
      axis.extent = {Kind::kName, 0, "..."};
      const bool again = is_operand && !is_list_.try_emplace("...", true).second;
      if (again && axis.match == AxisPattern::Match::kEqual) axis.extent = {};
      if (!is_list_.contains("...")) in_.Fail(start, "no operand has a bare `...`");
    } else {
      axis.extent = in_.ParsePostfix();
      in_.MarkAsList(axis.extent);
    }
    if (axis.match == AxisPattern::Match::kBroadcast && axis.extent.kind != Kind::kName) {
      in_.Fail(start, "expected a name after `~`");
    }
    return axis;
  }

  bool IsNew(const Expression& e) const {
    return e.kind == Kind::kName && !is_list_.contains(e.text);
  }

  // `low <= name <= high`, in either direction, strict or not, with either end left out.
  std::optional<Condition> AsBounds(const Expression& claim) const {
    const std::vector<Expression>& chain = claim.arguments;
    const auto name = std::find_if(chain.begin(), chain.end(), [&](auto& e) { return IsNew(e); });
    if (!claim.Is("compare") || name == chain.end() || name - chain.begin() > 2 ||
        chain.end() - name > 3) {
      return std::nullopt;
    }
    Condition bounds = {Condition::Kind::kFreshSymbol, name->text, {Kind::kNumber}};
    for (const int side : {-1, 1}) {
      if (name == (side < 0 ? chain.begin() : chain.end() - 1)) continue;
      const std::string& relation = name[side].text;
      if (relation == "==" || relation == "!=") return std::nullopt;
      const bool upper = (relation[0] == '<') == (side > 0);
      const Expression margin = {Kind::kNumber, relation.size() == 1 ? 1 : 0};
      (upper ? bounds.upper_bound : bounds.first) =
          Expression{Kind::kCall, 0, upper ? "-" : "+", {name[side + side], margin}};
    }
    return bounds;
  }

  Condition ParseCondition() {
    const size_t start = in_.Position();
    Condition condition = {.first = in_.ParseExpression()};
    std::vector<Scanner::Use> uses = in_.TakeUses();
    if (IsNew(condition.first) && in_.Accept("=")) {
      condition = {Condition::Kind::kDefinition, condition.first.text, in_.ParseExpression()};
      uses = in_.TakeUses();
    } else if (const std::optional<Condition> bounds = AsBounds(condition.first)) {
      condition = *bounds;
      uses.erase(std::find_if(uses.begin(), uses.end(),
                              [&](const Scanner::Use& use) { return use.name == bounds->text; }));
    } else {
      condition.text = in_.TextSince(start);
    }
    CheckUses(uses);
    if (condition.kind != Condition::Kind::kRequirement) is_list_[condition.text] = false;
    return condition;
  }

  Scanner& in_;
  std::map<std::string, bool> is_list_;  // For each name so far.
};

Signature ParseForms(Scanner& in) {
  Signature signature;
  do {
    signature.push_back(FormParser(in).Parse());
  } while (in.Accept("|"));
  if (!in.AtEnd()) in.Expect(",");
  return signature;
}

// The start of the next line that is neither indented, nor blank, nor a comment.
size_t NextDeclaration(std::string_view text, size_t from) {
  for (size_t at = text.find('\n', from); at < text.size() - 1; at = text.find('\n', at + 1)) {
    if (std::string_view(" \t\r\n#|").find(text[at + 1]) == std::string_view::npos) return at + 1;
  }
  return text.size();
}

}  // namespace

absl::StatusOr<Signature> ParseSignature(std::string_view text) {
  Scanner in(text);
  Signature signature = ParseForms(in);
  if (!in.status().ok()) return in.status();
  return signature;
}

absl::StatusOr<std::vector<Declaration>> ParseDeclarations(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Scanner in(text);
  std::vector<Declaration> declarations;
  std::set<std::string> seen;
  while (!in.AtEnd()) {
    const size_t start = in.Position();
    const size_t end = NextDeclaration(text, start);
    in.Restrict(start, end);
    std::string op = in.Word(".-");
    if (op.empty()) in.Fail("expected the name of an op");
    if (!seen.insert(op).second) in.Fail(start, absl::StrFormat("`%s` is declared twice", op));
    in.Expect(":");
    if (in.Sees(":")) in.Fail("write the op's name as `domain.Op`");
    declarations.push_back({std::move(op), ParseForms(in)});
    in.Restrict(end, text.size());
  }
  if (!in.status().ok()) return in.status();
  return declarations;
}

}  // namespace dimsat::internal

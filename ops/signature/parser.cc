// Reads the forms of signatures, and files of them.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "signature/expression_parser.h"
#include "signature/signature.h"

namespace dimsat::internal {
namespace {

using notation::SyntaxError;

class FormParser {
 public:
  explicit FormParser(ExpressionParser& in) : in_(in) {}

  SignatureForm Parse() {
    SignatureForm form;
    if (!in_.Sees("->") && !in_.Sees("if")) form.operands = ParseTensors(/*is_operand=*/true);
    NoteNames(form.operands, /*may_be_new=*/true);
    if (in_.Accept("if")) NoteNames(form.guard.emplace(in_.Parse()));
    in_.Expect("->");
    if (!in_.AtEnd() && !in_.Sees("where") && !in_.Sees("|")) form.results = ParseTensors(false);
    if (in_.Accept("where")) {
      do {
        form.conditions.push_back(ParseCondition());
      } while (in_.Accept(","));
    }
    NoteNames(form.results, /*may_be_new=*/false);
    return form;
  }

 private:
  using Kind = Syntax::Kind;

  bool IsNew(const Syntax& e) const { return e.kind == Kind::kName && !is_list_.contains(e.text); }

  void NoteNames(const Syntax& e, bool may_be_new = false) {
    for (const Syntax& argument : e.arguments) NoteNames(argument, may_be_new);
    if (IsNew(e) && !may_be_new) {
      throw SyntaxError{
          e.offset,
          absl::StrFormat("'%s' is in no operand; if it depends on data, add 'where 0 <= %s'",
                          e.text, e.text)};
    }
    if (e.kind == Kind::kName &&
        is_list_.try_emplace(e.text, e.is_list).first->second != e.is_list) {
      throw SyntaxError{e.offset, "'" + e.text + "' stands both for one axis and for several"};
    }
  }

  void NoteNames(const std::vector<TensorPattern>& tensors, bool may_be_new) {
    for (const TensorPattern& tensor : tensors) {
      for (const AxisPattern& axis : tensor.axes) {
        NoteNames(axis.extent, may_be_new);
        if (axis.at) NoteNames(*axis.at, may_be_new);
      }
    }
  }

  std::vector<TensorPattern> ParseTensors(bool is_operand) {
    std::vector<TensorPattern> tensors;
    do {
      if (!tensors.empty() && tensors.back().repeats) {
        throw SyntaxError{in_.token().offset, "nothing may follow a '*'"};
      }
      tensors.push_back(ParseTensor(is_operand));
    } while (in_.Accept(","));
    return tensors;
  }

  Syntax ParseTypeName() {
    if (!DTypeNamed(in_.token().text)) in_.Unexpected("'[', '_' or an element type such as int64");
    return {.kind = Kind::kName, .text = std::string(in_.Take().text)};
  }

  Syntax ParseTypeSource() {
    if (in_.Accept("@"))
      return {.kind = Kind::kAttribute, .text = in_.Name("the name of an attribute")};
    if (in_.token().kind != notation::Token::Kind::kInteger) return ParseTypeName();
    return {.kind = Kind::kOperand, .number = in_.OperandNumber()};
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
        tensor.operand = in_.OperandNumber();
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
    const size_t start = in_.token().offset;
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
      throw SyntaxError{start, "two '...' need an axis with 'at' between them"};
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
    const size_t start = in_.token().offset;
    axis.variadic = in_.Accept("...");
    if (!axis.variadic) {
      axis.extent = in_.Parse();
      if (is_operand && in_.Accept("at")) axis.at = in_.Parse();
    } else if (in_.Sees(",") || in_.Sees("]")) {
      // The bare `...` is a name too: in a result, it stands for the first one in the operands.
      axis.extent = {.kind = Kind::kName, .text = "...", .is_list = true};
      const bool again = is_operand && !is_list_.try_emplace("...", true).second;
      if (again && axis.match == AxisPattern::Match::kEqual) axis.extent = {};
      if (!is_list_.contains("...")) throw SyntaxError{start, "no operand has a bare '...'"};
    } else {
      in_.MarkAsList(axis.extent = in_.Parse());
    }
    if (axis.match == AxisPattern::Match::kBroadcast && axis.extent.kind != Kind::kName) {
      throw SyntaxError{start, "expected a name after '~'"};
    }
    return axis;
  }

  // Reads `low <= name <= high` into `bounds`: in either direction, strict or not, with either end
  // left out. False if `claim` is something else.
  bool ReadBounds(const Syntax& claim, Condition& bounds) const {
    if (claim.Is(Operator::kAnd)) {
      return ReadBounds(claim.arguments[0], bounds) && ReadBounds(claim.arguments[1], bounds);
    }
    const bool rises = claim.Is(Operator::kLess) || claim.Is(Operator::kLessEqual);
    if (!rises && !claim.Is(Operator::kGreater) && !claim.Is(Operator::kGreaterEqual)) return false;
    const bool name_first = IsNew(claim.arguments[0]);
    const Syntax& name = claim.arguments[name_first ? 0 : 1];
    if (!IsNew(name) || (!bounds.text.empty() && bounds.text != name.text)) return false;
    bounds.text = name.text;
    const bool upper = rises == name_first;
    const bool strict = claim.Is(Operator::kLess) || claim.Is(Operator::kGreater);
    const Syntax margin = {.kind = Kind::kNumber, .number = strict ? 1 : 0};
    (upper ? bounds.upper_bound : bounds.first) =
        Syntax{.kind = Kind::kOperator,
               .op = upper ? Operator::kSubtract : Operator::kAdd,
               .arguments = {claim.arguments[name_first ? 1 : 0], margin}};
    return true;
  }

  Condition ParseCondition() {
    const size_t start = in_.token().offset;
    Syntax claim = in_.Parse();
    Condition condition = {.kind = Condition::Kind::kFreshSymbol, .first = {.kind = Kind::kNumber}};
    if (IsNew(claim) && in_.Accept("=")) {
      condition = Condition{Condition::Kind::kDefinition, claim.text, in_.Parse()};
    } else if (!ReadBounds(claim, condition)) {
      condition = Condition{.text = std::string(in_.TextSince(start)), .first = std::move(claim)};
    }
    NoteNames(condition.first);
    NoteNames(condition.upper_bound);
    if (condition.kind != Condition::Kind::kRequirement) is_list_[condition.text] = false;
    return condition;
  }

  ExpressionParser& in_;
  std::map<std::string, bool> is_list_;  // For each name so far.
};

Signature ParseForms(ExpressionParser& in) {
  Signature signature;
  do {
    signature.forms.push_back(FormParser(in).Parse());
  } while (in.Accept("|"));
  if (!in.AtEnd()) in.Unexpected("',', '|' or the end");
  return signature;
}

// The start of the next line that is neither indented, nor blank, nor a comment.
size_t NextDeclaration(std::string_view text, size_t from) {
  for (size_t at = text.find('\n', from); at < text.size() - 1; at = text.find('\n', at + 1)) {
    if (std::string_view(" \t\r\n#|").find(text[at + 1]) == std::string_view::npos) return at + 1;
  }
  return text.size();
}

// From `start` to the end of `text`.
Declaration ParseDeclaration(std::string_view text, size_t start) {
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '.' || c == '-';
  };
  std::string op(text.begin() + start, std::find_if_not(text.begin() + start, text.end(), in_name));
  ExpressionParser in(text, start + op.size());
  if (op.empty()) in.Unexpected("the name of an op");
  in.Expect(":");
  if (in.Sees(":")) throw SyntaxError{in.token().offset, "write the op's name as 'domain.Op'"};
  return {std::move(op), ParseForms(in)};
}

absl::Status Located(std::string_view text, const SyntaxError& error) {
  const std::string_view before = text.substr(0, error.offset);
  return absl::InvalidArgumentError(
      absl::StrFormat("line %d, column %d: %s", std::ranges::count(before, '\n') + 1,
                      before.size() - before.rfind('\n'), error.cause));
}

}  // namespace

absl::StatusOr<Signature> ParseSignature(std::string_view text) try {
  ExpressionParser in(text, 0);
  return ParseForms(in);
} catch (const SyntaxError& error) {
  return Located(text, error);
}

absl::StatusOr<std::vector<Declaration>> ParseDeclarations(std::string_view text) try {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<Declaration> declarations;
  std::set<std::string> seen;
  for (size_t start = ExpressionParser(text, 0).token().offset; start < text.size();) {
    const size_t end = NextDeclaration(text, start);
    const std::string& op =
        declarations.emplace_back(ParseDeclaration(text.substr(0, end), start)).op;
    if (!seen.insert(op).second) throw SyntaxError{start, "'" + op + "' is declared twice"};
    start = end;
  }
  return declarations;
} catch (const SyntaxError& error) {
  return Located(text, error);
}

}  // namespace dimsat::internal

// The signature notation of docs/adding-an-op-rule.md: its syntax tree, parser and interpreter.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "dimsat/notation.h"
#include "dimsat/op.h"

namespace dimsat::internal {

// Operand numbers are cut off here, so that they fit an int.
inline constexpr int kMaxOperands = 1 << 30;

using notation::Operator;

struct Syntax {
  enum class Kind : uint8_t {
    kNumber,
    kString,
    kName,
    kAttribute,  // `text`, with its default as an argument if it has one.
    kOperand,    // `number`, likewise.
    kOperator,   // `op`, of the solver's.
    kCall,       // `text` is a function that only signatures have; "[]" indexes.
    kWildcard,
  };

  Kind kind = Kind::kWildcard;
  Operator op = Operator::kNumber;
  int64_t number = 0;
  std::string text;
  std::vector<Syntax> arguments;
  size_t offset = 0;     // Of a name, in the text.
  bool is_list = false;  // It stands for several integers.

  bool Is(std::string_view call) const { return kind == Kind::kCall && text == call; }
  bool Is(Operator wanted) const { return kind == Kind::kOperator && op == wanted; }
};

// One entry between the brackets.
struct AxisPattern {
  enum class Match : uint8_t { kEqual, kBroadcast, kBroadcastTo };

  Match match = Match::kEqual;
  bool variadic = false;
  Syntax extent;
  std::optional<Syntax> at;
};

struct TensorPattern {
  enum class Kind : uint8_t { kAnything, kAxes, kLikeOperand };

  Kind kind = Kind::kAnything;
  std::vector<AxisPattern> axes;
  int operand = 0;
  // The sources of its element type, the first known of which counts: a name, an attribute, or
  // the number of an operand.
  std::vector<Syntax> dtype;
  bool optional = false;
  bool repeats = false;
};

struct Condition {
  enum class Kind : uint8_t { kRequirement, kDefinition, kFreshSymbol };

  Kind kind = Kind::kRequirement;
  // The name that it introduces, or the text of the requirement.
  std::string text;
  // The claim, the definition, or the lower bound.
  Syntax first;
  Syntax upper_bound;  // A wildcard for none.
};

struct SignatureForm {
  std::vector<TensorPattern> operands;
  std::optional<Syntax> guard;
  std::vector<TensorPattern> results;
  std::vector<Condition> conditions;
};

struct Signature {
  std::vector<SignatureForm> forms;
};

struct Declaration {
  std::string op;
  Signature signature;
};

// Errors give the line and the column.
absl::StatusOr<Signature> ParseSignature(std::string_view text);
absl::StatusOr<std::vector<Declaration>> ParseDeclarations(std::string_view text);

void ApplySignature(Op& op, const Signature& signature);

}  // namespace dimsat::internal

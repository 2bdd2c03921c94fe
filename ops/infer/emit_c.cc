#include "dimsat/emit_c.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "context/symbol_table.h"
#include "dimsat/binder.h"
#include "dimsat/status_macros.h"
#include "infer/c_computation.h"
#include "infer/inputs.h"

namespace dimsat {
namespace {

// Names from a model go only into comments, and there must not end the comment or the line, nor
// make a trigraph.
std::string CommentText(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const char before = safe.empty() ? ' ' : safe.back();
    const bool pairs =
        (before == '*' && c == '/') || (before == '/' && c == '*') || (before == '?' && c == '?');
    if (c < ' ' || c > '~' || c == '\\' || pairs) {
      absl::StrAppendFormat(&safe, "\\x%02x", static_cast<unsigned char>(c));
    } else {
      safe += c;
    }
  }
  return safe;
}

constexpr char kShapeFunctionFile[] =
    R"(/* The shapes of a model's outputs, from the sizes of its inputs. Written by dimsat.
 *
%2$s *
 * An extent that the sizes do not determine is %3$d. The result is one of these:
 *
 *   %1$s_accepted     The model accepts the sizes, and the extents are set.
 *   %1$s_rejected     The model fails at these sizes.
 *   %1$s_unconfirmed  The extents are set, and right if the model runs. It may not.
 *   %1$s_unknown      The sizes break an assumption, or the arithmetic leaves 64 bits.
 */
#include <stdint.h>

enum { %1$s_size_count = %4$d, %1$s_extent_count = %5$d };
enum { %1$s_accepted, %1$s_rejected, %1$s_unconfirmed, %1$s_unknown };

int %1$s(const int64_t *sizes, int64_t *extents);

%6$sint %1$s(const int64_t *sizes, int64_t *extents) {
%7$s}
)";

// Each condition is assumed once the code has tested it, so later code needs fewer checks.
class ShapeFunctionWriter {
 public:
  ShapeFunctionWriter(const Inference& inference, std::string_view name)
      : inference_(inference), name_(name), has_gaps_(inference.has_gaps) {
    for (const SymbolInfo& info : inference.symbols) symbols_.Add(info);
  }

  absl::StatusOr<std::string> Write(const Graph& graph) {
    DIMSAT_RETURN_IF_ERROR(TestSizes());
    for (const ComputedSymbol& computed : ComputedSymbols(inference_))
      DIMSAT_RETURN_IF_ERROR(Compute(computed));
    for (const Predicate& fact : inference_.assumes) {
      DIMSAT_RETURN_IF_ERROR(Test(fact, "unknown", ""));
    }
    for (const Requirement& need : inference_.requirements) {
      DIMSAT_RETURN_IF_ERROR(
          Test(need.claim, "rejected",
               absl::StrFormat("At %s (%s): %s.", need.node, need.op, need.what)));
    }
    for (const ValueId id : graph.main.results) {
      if (id == kAbsent) continue;
      DIMSAT_RETURN_IF_ERROR(SetExtents(graph.values[id].name, inference_.values[id]));
    }
    return File();
  }

 private:
  absl::Status TestSizes() {
    const auto inputs = std::span(inference_.symbols).first(symbols_.input_count());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const SymbolInfo& input = inputs[i];
      const std::string place = absl::StrFormat("sizes[%d]", i);
      options_.names[input.name] = place;
      Describe(place, input.label == input.name ? input.name : input.name + ", for " + input.label);
      if (Expr(input.symbol).domain() == Domain::kSigned) continue;
      absl::StrAppendFormat(&body_, "  if (%s < 0) return %s_rejected;\n", place, name_);
    }
    for (const SymbolInfo& input : inputs) {
      DIMSAT_RETURN_IF_ERROR(Test(input.symbol <= internal::kMaxInputExtent, "unknown", ""));
    }
    return absl::OkStatus();
  }

  absl::Status Compute(const ComputedSymbol& computed) {
    absl::Status status;
    const auto integer = [&](const Dim& dim) {
      const absl::StatusOr<CCode> code = Translate(dim);
      status.Update(code.status());
      return code.ok() ? code->expression : "";
    };
    const std::string value = internal::ComputationInC(computed.value, integer, helpers_);
    const std::string name = "computed_" + computed.symbol.ToString();
    options_.names[computed.symbol.ToString()] = name;
    absl::StrAppendFormat(&body_, "  int64_t %s = %s;\n", name, value);
    // It can be negative only at sizes that are refused below.
    const bool is_signed = Expr(computed.symbol).domain() == Domain::kSigned;
    body_ += is_signed ? absl::StrFormat("  (void)%s;\n", name)
                       : absl::StrFormat("  if (%1$s < 0) %1$s = 0;\n", name);
    return status;
  }

  absl::Status Test(const Predicate& claim, std::string_view otherwise, std::string_view comment) {
    const std::optional<Expr> form = Computable(claim);
    has_gaps_ |= !form;
    if (!form) return absl::OkStatus();
    DIMSAT_ASSIGN_OR_RETURN(const CCode code, Translate(*form));
    if (!comment.empty()) absl::StrAppend(&body_, "  /* ", CommentText(comment), " */\n");
    const std::string result = absl::StrFormat("%s_%s", name_, otherwise);
    absl::StrAppendFormat(&body_, "  if (!(%s)%s) return %s;\n", code.expression,
                          code.may_fail ? " || failed" : "",
                          code.may_fail ? UnlessFailed(result) : result);
    solver_.Assume(solver_.Import(claim));
    return absl::OkStatus();
  }

  absl::Status SetExtents(std::string_view name, const Symbolic& output) {
    const size_t first = extent_count_;
    for (const Dim& extent : output.ranked() ? output.shape() : Shape()) {
      Expr form = Binder::kDynamic;
      if (const std::optional<Expr> formula = Computable(extent)) {
        form = Computable(solver_.Cheapest(*formula)).value_or(*formula);
        // It can be negative at sizes that fail for a reason which the rules missed.
        if (!solver_.Proves(solver_.Import(extent) >= 0)) {
          form = Expr::Make(Operator::kMax, {form, Binder::kDynamic});
        }
      }
      DIMSAT_ASSIGN_OR_RETURN(const CCode code, Translate(form));
      absl::StrAppendFormat(&body_, "  extents[%d] = %s;\n", extent_count_++, code.expression);
    }
    Describe(first == extent_count_ ? "no extents"
                                    : absl::StrFormat("extents[%d..%d]", first, extent_count_ - 1),
             absl::StrFormat("%s: %s", name, output.ToString()));
    return absl::OkStatus();
  }

  // Nothing if it needs more than the sizes, or a number beyond 64 bits.
  template <typename Formula>
  std::optional<Expr> Computable(const Formula& formula) const {
    return symbols_.OverInputs(formula) ? Computable(Expr(formula)) : std::nullopt;
  }

  std::optional<Expr> Computable(const Expr& form) const {
    bool fits = true;
    Fold<int>([&](const Expr& part, const std::vector<int>& /*operands*/) {
      fits &= part.op() != Operator::kNumber || part.AsConstant().has_value();
      return 0;
    })(form);
    return fits ? std::optional(form) : std::nullopt;
  }

  absl::StatusOr<CCode> Translate(const Expr& form) {
    DIMSAT_ASSIGN_OR_RETURN(CCode code, solver_.ToC(form, options_));
    helpers_.merge(code.helpers);
    may_fail_ |= code.may_fail;
    return code;
  }

  void Describe(std::string_view place, std::string_view meaning) {
    absl::StrAppendFormat(&legend_, " *   %-15s %s\n", place, CommentText(meaning));
  }

  std::string UnlessFailed(std::string_view result) const {
    return absl::StrFormat("failed ? %s_unknown : %s", name_, result);
  }

  std::string File() const {
    std::string helpers;
    for (const auto& [name, definition] : helpers_) helpers += definition + "\n";
    const std::string result = name_ + (has_gaps_ ? "_unconfirmed" : "_accepted");
    const std::string body =
        absl::StrCat(may_fail_ ? "  int failed = 0;\n" : "",
                     symbols_.input_count() == 0 ? "  (void)sizes;\n" : "",
                     extent_count_ == 0 ? "  (void)extents;\n" : "", body_, "  return ",
                     may_fail_ ? UnlessFailed(result) : result, ";\n");
    return absl::StrFormat(kShapeFunctionFile, name_, legend_, Binder::kDynamic,
                           symbols_.input_count(), extent_count_, helpers, body);
  }

  const Inference& inference_;
  const std::string name_;
  internal::SymbolTable symbols_;
  // The inference's own has assumed all that the code must test.
  Solver solver_;
  COptions options_ = {.failure_flag = "failed"};
  std::map<std::string, std::string> helpers_;
  std::string legend_;
  std::string body_;
  size_t extent_count_ = 0;
  bool has_gaps_;
  bool may_fail_ = false;
};

}  // namespace

absl::StatusOr<std::string> EmitC(const Graph& graph, const Inference& inference,
                                  std::string_view name) {
  if (inference.conflict) return absl::FailedPreconditionError(inference.conflict->message);
  if (name == "main" || !Solver().ToC(Expr::Symbol(name)).ok()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "'%s' cannot name the C function: expected an identifier that is not reserved", name));
  }
  return ShapeFunctionWriter(inference, name).Write(graph);
}

}  // namespace dimsat

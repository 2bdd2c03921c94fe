#include "infer/inputs.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "dimsat/shapes/elementwise.h"
#include "dimsat/status_macros.h"
#include "value/strides.h"

namespace dimsat::internal {
namespace {

// A label that says "any size", and so does not make two dimensions equal.
bool IsPlaceholder(std::string_view label) {
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(label)));
  for (const std::string_view word :
       {"", "?", "*", "-1", "none", "null", "unk", "unknown", "dynamic"}) {
    if (text == word) return true;
  }
  return false;
}

class InputDeclarer {
 public:
  explicit InputDeclarer(Walker& walker)
      : walker_(walker), context_(walker.context()), graph_(context_.graph) {
    for (const ValueId id : graph_.main.arguments) {
      for (const Extent& extent : At(id).declared.dims) labels_.insert(extent.label);
    }
  }

  absl::Status Override(const std::string& text) {
    const auto fail = [&](std::string_view cause) {
      return absl::InvalidArgumentError(absl::StrFormat("input shape `%s`: %s", text, cause));
    };
    absl::StatusOr<Assignment> given = ParseAssignment(text, "NAME=[n, 3, ...]");
    if (!given.ok()) return fail(std::string(given.status().message()));
    for (const Dim& dim : given->second) {
      if (dim.AsConstant().value_or(0) < 0) return fail("write a name for a size that may vary");
    }
    if (!overrides_.insert(*std::move(given)).second) return fail("it is given twice");
    return absl::OkStatus();
  }

  // After DeclareTensors.
  absl::Status GiveElements(const std::string& text) {
    const auto fail = [&](std::string_view cause) {
      return absl::InvalidArgumentError(absl::StrFormat("input value `%s`: %s", text, cause));
    };
    const absl::StatusOr<Assignment> given = ParseAssignment(text, "NAME=[h, 3, ...]");
    if (!given.ok()) return fail(std::string(given.status().message()));
    const auto& [id, elements] = *given;
    const DType dtype = At(id).declared.dtype;
    if (!IsInteger(dtype) && dtype != DType::kBool)
      return fail(absl::StrFormat("the input is %s, and not integer or bool", Name(dtype)));
    if (!with_elements_.insert(id).second) return fail("it is given twice");
    if (elements.rank() < 1 || elements.rank() > kMaxTrackedElements)
      return fail(absl::StrFormat("expected 1 to %d elements", kMaxTrackedElements));
    const Symbolic declared = context_.values.Read(id);
    const std::optional<Shape> shape = ShapeHolding(declared, elements.rank());
    if (!shape) {
      return fail(absl::StrFormat("%d elements do not make the input's shape, %s", elements.rank(),
                                  declared.Like().ToString()));
    }
    for (const Dim& element : elements) {
      for (const Dim& symbol : element.Symbols()) {
        const std::string name = symbol.ToString();
        if (name == "true" || name == "false") return fail("write 1 for true, and 0 for false");
        if (!by_label_.contains(name) && context_.symbols.IndexOf(symbol) < context_.symbols.size())
          continue;
        if (!by_label_.contains(name) && dtype == DType::kBool) flags_.insert(name);
        SymbolFor(name, true);
      }
      const int bits = dtype == DType::kBool ? 1 : BitWidth(dtype) - (IsUnsigned(dtype) ? 0 : 1);
      const int64_t most = INT64_MAX >> (63 - std::min(bits, 63));
      const Predicate fits =
          element <= most &&
          element >= (bits == BitWidth(dtype) - 1 && dtype != DType::kBool ? -most - 1 : 0);
      if (fits.IsFalse())
        return fail(absl::StrFormat("%s is not a %s", element.ToString(), Name(dtype)));
      if (bits < 31) stated_.push_back(fits);
    }
    Define(id, Symbolic::Tensor(dtype, *shape, {elements.begin(), elements.end()}));
    return absl::OkStatus();
  }

  void DeclareTensors() {
    bool trust = walker_.dialect().declarations == DialectRules::Declarations::kComputed;
    for (const ValueId id : graph_.main.arguments) {
      const Value& input = At(id);
      const Type& type = input.declared;
      if (const auto given = overrides_.find(id); given != overrides_.end()) {
        for (const Dim& dim : given->second) {
          for (const Dim& symbol : dim.Symbols()) SymbolFor(symbol.ToString(), true);
        }
        trust &= Refines(given->second, type);
        Define(id, Symbolic::Tensor(type.dtype, given->second));
      } else if (input.constant != nullptr &&
                 (walker_.recipe().options.freeze_defaults ||
                  graph_.version < walker_.dialect().first_version_with_defaults)) {
        Define(id, FromConstant(*input.constant));
      } else if (type.kind == Type::Kind::kTensor && type.ranked) {
        Define(id, Symbolic::Tensor(type.dtype, DeclaredShape(input)));
      } else {
        Define(id, TypicalOf(type));
      }
    }
    walker_.set_trust_declared(trust);
  }

  // Puts numbers in place of the symbols that the recipe gives sizes.
  void FixSizes() {
    for (size_t i = 0; i < context_.symbols.size(); ++i) {
      const auto size = walker_.recipe().sizes.find(context_.symbols[i].name);
      if (size != walker_.recipe().sizes.end())
        fixed_.push_back({context_.symbols[i].symbol, size->second});
    }
    if (fixed_.empty()) return;
    for (const ValueId id : graph_.main.arguments) {
      const Symbolic& input = context_.values.Read(id);
      Shape shape = input.shape();
      for (int64_t i = 0; i < shape.rank(); ++i) shape.Set(i, Substitute(shape[i], fixed_));
      if (with_elements_.contains(id)) {
        std::vector<Element> elements = input.elements();
        for (Element& element : elements) element = Substitute(element.AsDim(), fixed_);
        context_.values.Define(id, Symbolic::Tensor(input.dtype(), shape, std::move(elements)));
      } else if (shape.rank() > 0) {
        context_.values.Define(id, input.Reshaped(std::move(shape)));
      }
    }
  }

  absl::Status AssumeRanges(const std::vector<std::string>& allow_empty) {
    std::set<std::string> empty = flags_;
    for (const std::string& given : allow_empty) {
      const auto found = by_label_.find(given);
      const std::optional<Dim> symbol =
          found != by_label_.end() ? found->second : context_.solver.FindSymbol(given);
      if (!symbol) return NoSuchDimension("cannot allow `" + given + "` to be empty", given);
      empty.insert(symbol->ToString());
    }
    for (size_t i = 0; i < context_.symbols.size(); ++i) {
      const SymbolInfo& info = context_.symbols[i];
      if (walker_.recipe().sizes.contains(info.name)) continue;
      if (!empty.contains(info.name) && !walker_.recipe().unconditional) Assume(info.symbol >= 1);
      context_.solver.Assume(info.symbol <= kMaxInputExtent);
    }
    for (const Predicate& fact : stated_) {
      if (!fact.IsTrue()) Assume(fact);
    }
    for (const auto& [id, shape] : overrides_) {
      for (const Dim& dim : shape) {
        if (!context_.solver.Proves(dim >= 0)) Assume(dim >= 0);
      }
    }
    return absl::OkStatus();
  }

  absl::Status AssumeFacts(const std::vector<std::string>& facts) {
    for (const std::string& text : facts) {
      const std::string context = "assumption `" + text + "`";
      const absl::StatusOr<Predicate> fact = context_.solver.ParsePredicate(text);
      if (!fact.ok())
        return absl::InvalidArgumentError(absl::StrCat(context, ": ", fact.status().message()));
      for (const Dim& symbol : fact->Symbols()) {
        if (context_.symbols.IndexOf(symbol) == context_.symbols.size()) {
          return NoSuchDimension(context, symbol.ToString());
        }
      }
      Assume(*fact);
    }
    for (const auto& [symbol, size] : fixed_) context_.solver.Assume(symbol == size);
    if (facts.empty() && stated_.empty() && (fixed_.empty() || overrides_.empty()))
      return absl::OkStatus();
    const std::vector<Predicate> conflict = context_.solver.Conflict();
    if (conflict.empty()) return absl::OkStatus();
    const auto append = [](std::string* out, const Predicate& p) { *out += p.ToString(); };
    return absl::FailedPreconditionError("the assumptions contradict each other: " +
                                         absl::StrJoin(conflict, "; ", append));
  }

  std::vector<Predicate> TakeAssumed() {
    if (fixed_.empty()) return std::move(assumed_);
    std::vector<Predicate> left;
    for (const Predicate& fact : assumed_) {
      if (const Predicate rest = Substitute(fact, fixed_); !rest.IsTrue()) left.push_back(rest);
    }
    for (const auto& [symbol, size] : fixed_) left.push_back(symbol == size);
    return left;
  }

 private:
  using Assignment = std::pair<ValueId, Shape>;

  const Value& At(ValueId id) const { return graph_.values[static_cast<size_t>(id)]; }

  absl::StatusOr<Assignment> ParseAssignment(const std::string& text, std::string_view form) {
    const size_t equals = text.rfind('=', text.rfind('['));
    if (equals == std::string::npos)
      return absl::InvalidArgumentError(absl::StrFormat("expected %s", form));
    const std::string name(absl::StripAsciiWhitespace(text.substr(0, equals)));
    const auto inputs = graph_.main.arguments;
    const auto input = std::find_if(inputs.begin(), inputs.end(), [&](ValueId id) {
      return At(id).name == name || At(id).alias == name;
    });
    if (input == inputs.end()) {
      const auto append = [&](std::string* out, ValueId id) { *out += InputName(At(id)); };
      return absl::InvalidArgumentError("no such input; the model has " +
                                        absl::StrJoin(inputs, ", ", append));
    }
    // The padding keeps the columns in an error those of `text`.
    DIMSAT_ASSIGN_OR_RETURN(
        std::vector<Dim> dims,
        context_.solver.ParseShape(std::string(equals + 1, ' ') + text.substr(equals + 1)));
    return Assignment(*input, std::move(dims));
  }

  // The shape of `input` if it has `count` elements. One extent that varies takes what is left.
  std::optional<Shape> ShapeHolding(const Symbolic& input, int64_t count) {
    Shape shape = input.ranked() ? input.shape() : Shape{count};
    const auto open = std::ranges::find_if(shape, [](const Dim& dim) { return !dim.AsConstant(); });
    if (const int64_t axis = open - shape.begin(); open != shape.end()) {
      const Dim left = FloorDiv(count, shape.Without(axis).Product());
      stated_.push_back(shape[axis] == left);
      shape.Set(axis, left);
    }
    return TrackedCount(shape) == count ? std::optional(shape) : std::nullopt;
  }

  void Define(ValueId id, Symbolic value) {
    context_.values.Define(id, std::move(value));
    context_.provenance.NoteInput(id);
    context_.magnitudes.NoteValue(id);
  }

  static bool Refines(const Shape& shape, const Type& declared) {
    return std::equal(shape.begin(), shape.end(), declared.dims.begin(), declared.dims.end(),
                      [](const Dim& dim, const Extent& extent) {
                        return extent.size < 0 || dim.AsConstant() == extent.size;
                      });
  }

  Shape DeclaredShape(const Value& input) {
    Shape shape;
    for (const Extent& extent : input.declared.dims) {
      if (extent.size >= 0) {
        shape.Append(extent.size);
      } else if (IsPlaceholder(extent.label)) {
        shape.Append(SymbolFor(absl::StrFormat("%s[%d]", InputName(input), shape.rank()), false));
      } else {
        shape.Append(SymbolFor(std::string(extent.label), IsSymbolName(extent.label)));
      }
    }
    return shape;
  }

  Dim SymbolFor(const std::string& label, bool is_name) {
    const auto [entry, is_new] = by_label_.try_emplace(label);
    if (!is_new) return entry->second;
    std::string name = is_name ? label : AsIdentifier(label);
    const auto taken = [&] { return labels_.contains(name) || context_.solver.FindSymbol(name); };
    for (const std::string stem = name; !is_name && taken();) {
      name = absl::StrCat(stem, "_", ++suffixes_[stem] + 1);
    }
    entry->second = context_.solver.Symbol(name);
    context_.symbols.Add({.name = name, .symbol = entry->second, .label = label});
    return entry->second;
  }

  void Assume(const Predicate& fact) {
    context_.solver.Assume(fact);
    assumed_.push_back(fact);
  }

  absl::Status NoSuchDimension(std::string_view context, std::string_view name) {
    std::vector<std::string> names;
    for (size_t i = 0; i < context_.symbols.size(); ++i) names.push_back(context_.symbols[i].name);
    return absl::InvalidArgumentError(
        absl::StrFormat("%s: `%s` is not an input dimension; the model has %s", context, name,
                        names.empty() ? "none that vary" : absl::StrJoin(names, ", ")));
  }

  Walker& walker_;
  Context& context_;
  const Graph& graph_;
  std::set<std::string_view> labels_;
  std::map<ValueId, Shape> overrides_;
  std::set<ValueId> with_elements_;
  std::set<std::string> flags_;    // Symbols that stand for bools.
  std::vector<Predicate> stated_;  // What giving elements implies.
  std::map<std::string, Dim> by_label_;
  std::map<std::string, int> suffixes_;
  std::vector<Predicate> assumed_;
  std::vector<Replacement> fixed_;
};

}  // namespace

std::string AsIdentifier(std::string_view label) {
  std::string name;
  for (const char c : label) {
    if (absl::ascii_isalnum(static_cast<unsigned char>(c))) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return IsSymbolName(name) ? name : name.empty() ? "dim" : "dim_" + name;
}

absl::StatusOr<std::vector<Predicate>> DeclareInputs(Walker& walker) {
  const InferOptions& options = walker.recipe().options;
  InputDeclarer declarer(walker);
  for (const std::string& text : options.inputs) DIMSAT_RETURN_IF_ERROR(declarer.Override(text));
  declarer.DeclareTensors();
  for (const std::string& text : options.values)
    DIMSAT_RETURN_IF_ERROR(declarer.GiveElements(text));
  declarer.FixSizes();
  DIMSAT_RETURN_IF_ERROR(declarer.AssumeRanges(options.allow_empty));
  DIMSAT_RETURN_IF_ERROR(declarer.AssumeFacts(options.assume));
  return declarer.TakeAssumed();
}

std::optional<Dim> ReadLabel(Context& context, std::string_view text) {
  const auto in_word = [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
  };
  bool has_symbol = false;
  for (auto word = text.begin(); (word = std::find_if(word, text.end(), in_word)) != text.end();) {
    const auto end = std::find_if_not(word, text.end(), in_word);
    const std::string_view name(word, end);
    word = end;
    if (!IsSymbolName(name)) continue;
    const std::optional<Dim> symbol = context.solver.FindSymbol(name);
    if (!symbol || context.symbols.IndexOf(*symbol) >= context.symbols.input_count())
      return std::nullopt;
    if (name == text) return symbol;
    has_symbol = true;
  }
  if (!has_symbol) return std::nullopt;
  const absl::StatusOr<Dim> formula = context.solver.ParseDim(text);
  return formula.ok() ? std::optional(*formula) : std::nullopt;
}

}  // namespace dimsat::internal

#include "ops/text_graph.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "dimsat/graph_builder.h"
#include "graph/support.h"

namespace dimsat {
namespace {

std::vector<std::string> PiecesOf(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

class TextReader {
 public:
  TextReader(const std::string& text, std::map<std::string, ValueId>& ids)
      : words_(PiecesOf(absl::StrReplaceAll(text + ";", {{"\n", " ; "}, {";", " ; "}}), " ")),
        ids_(ids) {}

  Graph Read() && {
    ReadStatements();
    return std::move(builder_).Finish({});
  }

 private:
  bool At(std::initializer_list<std::string> any) const {
    return std::find(any.begin(), any.end(), words_.at(next_)) != any.end();
  }

  std::vector<std::string> WordsUntil(std::initializer_list<std::string> ends) {
    std::vector<std::string> words;
    while (!At(ends)) words.push_back(words_[next_++]);
    return words;
  }

  static std::vector<int64_t> IntsIn(const std::string& list) {
    std::vector<int64_t> integers;
    for (const std::string& piece : PiecesOf(list, "[],")) integers.push_back(std::stoll(piece));
    return integers;
  }

  ValueId Operand(const std::string& word) {
    if (word == "_") return kAbsent;
    if (const auto found = ids_.find(word); found != ids_.end()) return found->second;
    if (word == "true" || word == "false") {
      return builder_.Initializer(
          builder_.MakeConstant(DType::kBool, {}, {word == "true" ? 1. : 0.}));
    }
    if (word.find('.') == std::string::npos) {
      return word[0] == '[' ? builder_.Ints(IntsIn(word)) : builder_.Int(std::stoll(word));
    }
    std::vector<double> numbers;
    for (const std::string& piece : PiecesOf(word, "[],")) numbers.push_back(std::stod(piece));
    if (word[0] == '[') return builder_.Floats(numbers);
    return builder_.Initializer(builder_.MakeConstant(DType::kFloat32, {}, numbers));
  }

  static AttributeSpec AttributeFrom(const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(name.size() + 1);
    int64_t integer = 0;
    if (absl::SimpleAtoi(value, &integer)) return {name, integer};
    if (value[0] == '[') return {name, IntsIn(value)};
    return {name, value};
  }

  void ReadInput(const std::string& name) {
    const std::string type = words_[next_++];
    const std::vector<std::string> pieces = PiecesOf(type, "[],");
    std::vector<ExtentSpec> dims;
    for (const std::string& piece : std::span(pieces).subspan(1)) {
      int64_t size = 0;
      dims.push_back(absl::SimpleAtoi(piece, &size) ? ExtentSpec(size) : ExtentSpec(piece));
    }
    Type declared = builder_.TensorType(DTypeNamed(pieces[0]).value(), dims);
    declared.ranked = type.back() == ']';
    ids_[name] = builder_.Input(name, declared);
  }

  Region ReadRegion() {
    builder_.BeginRegion();
    const size_t start = ++next_;
    const std::vector<std::string> arguments = WordsUntil({"|", "=", "->"});
    if (At({"|"})) {
      for (const std::string& name : arguments) ids_[name] = builder_.Input(name);
    }
    next_ = At({"|"}) ? next_ + 1 : start;
    ReadStatements();
    ++next_;
    std::vector<ValueId> results;
    for (const std::string& word : WordsUntil({"}"})) results.push_back(Operand(word));
    ++next_;
    return builder_.EndRegion(results);
  }

  void ReadNode(const std::vector<std::string>& names) {
    const std::string op = words_[next_++];
    std::vector<ValueId> operands;
    std::vector<AttributeSpec> attributes;
    for (const std::string& word : WordsUntil({";", "{", "->"})) {
      if (word.find('=') == std::string::npos) {
        operands.push_back(Operand(word));
      } else {
        attributes.push_back(AttributeFrom(word));
      }
    }
    std::vector<Region> regions;
    while (At({"{"})) regions.push_back(ReadRegion());
    const std::vector<ValueId> results =
        builder_.Ops(op, operands, names.size(), attributes, regions);
    for (size_t i = 0; i < names.size(); ++i)
      ids_[names[i]] = builder_.Rename(results[i], names[i]);
  }

  void ReadStatements() {
    while (next_ < words_.size() && !At({"->"})) {
      const std::vector<std::string> names = WordsUntil({";", ":", "="});
      const std::string sign = words_[next_++];
      if (sign == ":") ReadInput(names.at(0));
      if (sign == "=") ReadNode(names);
    }
  }

  const std::vector<std::string> words_;
  size_t next_ = 0;
  std::map<std::string, ValueId>& ids_;
  GraphBuilder builder_;
};

}  // namespace

TextGraph::TextGraph(const std::string& text) { graph = TextReader(text, ids).Read(); }

Inferred::Inferred(const std::string& text, const InferOptions& options)
    : TextGraph(text), Inference(Must(Infer(graph, options))) {}

const Symbolic& Inferred::operator[](const std::string& name) const {
  return values[static_cast<size_t>(ids.at(name))];
}

::testing::AssertionResult Inferred::Has(const std::string& name, const std::string& shape) {
  if (conflict) return ::testing::AssertionFailure() << conflict->message;
  const Symbolic& value = (*this)[name];
  const std::vector<Dim> expected = Must(solver.ParseShape(shape));
  const auto equal = [&](const Dim& a, const Dim& b) { return solver.Prove(a == b).proved(); };
  if (value.ranked() && std::equal(expected.begin(), expected.end(), value.shape().begin(),
                                   value.shape().end(), equal)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << name << " is " << value.ToString() << ", not " << shape;
}

::testing::AssertionResult Inferred::Accepts(const std::string& claim) {
  if (conflict) return ::testing::AssertionFailure() << conflict->message;
  const Predicate expected = Must(solver.ParsePredicate(claim));
  std::vector<Binding> all = {{}};
  for (const SymbolInfo& info : symbols) {
    if (info.origin != Origin::kInput) break;
    for (Binding sizes : std::exchange(all, {})) {
      for (sizes[info.name] = 1; sizes[info.name] <= 12; ++sizes[info.name]) all.push_back(sizes);
    }
  }
  for (const Binding& sizes : all) {
    if (IsAccepted(*this, sizes) == Must(Solver::Evaluate(expected, sizes))) continue;
    return ::testing::AssertionFailure() << ::testing::PrintToString(Claims()) << " differ from "
                                         << claim << " at " << ::testing::PrintToString(sizes);
  }
  return ::testing::AssertionSuccess();
}

std::vector<std::string> Inferred::Claims() const {
  std::vector<std::string> claims;
  claims.reserve(requirements.size());
  for (const Requirement& requirement : requirements)
    claims.push_back(requirement.claim.ToString());
  return claims;
}

const SymbolInfo& Inferred::SymbolAt(const std::string& name, int64_t axis) const {
  for (const SymbolInfo& info : symbols) {
    if (info.symbol.SameAs((*this)[name].shape()[axis])) return info;
  }
  throw std::runtime_error(name + " is " + (*this)[name].ToString());
}

bool IsAccepted(const Inference& inference, const Binding& sizes) {
  return !inference.conflict &&
         std::all_of(inference.requirements.begin(), inference.requirements.end(),
                     [&](const Requirement& r) {
                       return Solver::Evaluate(r.claim, sizes).value_or(false);
                     });
}

std::string ProblemWith(const std::string& text, const InferOptions& options) {
  const absl::StatusOr<Inference> inference = Infer(TextGraph(text).graph, options);
  if (!inference.ok()) return MessageOf(inference);
  return inference->conflict ? inference->conflict->message : "";
}

}  // namespace dimsat

// README.md has the notation.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "dimsat/graph_builder.h"
#include "dimsat/infer.h"
#include "dimsat/known_ops.h"
#include "dimsat/op_rules.h"

namespace dimsat {
namespace {

using Words = std::vector<std::string>;

Words SplitAt(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

struct Recording {
  std::string call;
  std::vector<Words> runs;

  std::string op() const { return SplitAt(call, "@ ")[0]; }
  bool Has(const char* flag) const { return absl::StrContains(call, flag); }
};

void PrintTo(const Recording& recording, std::ostream* out) { *out << recording.call; }

std::vector<Recording> ReadRecordings() {
  std::vector<Recording> recordings;
  for (const char* family :
       {"attention", "core", "departures", "fused", "other", "quantized", "signal", "spatial"}) {
    std::ifstream file(
        absl::StrCat(DIMSAT_SOURCE_DIR "/tests/onnx_recordings/", family, "_ops.txt"));
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with(' ')) recordings.back().runs.push_back(SplitAt(line, " "));
      if (absl::ascii_isalpha(line[0])) recordings.push_back({line});
    }
  }
  return recordings;
}

AttributeSpec ParseAttribute(const std::string& word) {
  const bool is_list = word.back() == ']';
  const Words parts = SplitAt(word, is_list ? "=[]," : "=");
  if (absl::ascii_isalpha(parts[1][0])) {
    if (is_list) return {parts[0], Words(parts.begin() + 1, parts.end())};
    return {parts[0], parts[1]};
  }
  if (absl::StrContains(parts[1], '.')) return {parts[0], std::stod(parts[1])};
  std::vector<int64_t> numbers;
  for (size_t i = 1; i < parts.size(); ++i) numbers.push_back(std::stoll(parts[i]));
  return is_list ? AttributeSpec(parts[0], numbers) : AttributeSpec(parts[0], numbers[0]);
}

// The graph of one call. Its only input has an axis for each symbol, and each operand comes out of
// an op that is declared to have the shape it should.
class CallGraph {
 public:
  explicit CallGraph(const Recording& recording) : builder_(Dialect::kOnnx, OpsetOf(recording)) {
    for (const std::string& word : recording.runs.at(0)) {
      if (absl::StrContains(word, '=')) symbols_.push_back(SplitAt(word, "=")[0]);
    }
    sizes_ = builder_.Input("sizes", DType::kFloat32, {symbols_.begin(), symbols_.end()});
    std::vector<ValueId> operands;
    std::vector<AttributeSpec> attributes;
    std::string wanted = "y";
    const Words words = SplitAt(recording.call, " ");
    for (const std::string& word : std::span(words).subspan(1)) {
      if (word.starts_with("->")) {
        wanted = word.substr(2);
      } else if (word.find('=') < word.find('[')) {
        attributes.push_back(ParseAttribute(word));
      } else if (!word.starts_with('!')) {
        operands.push_back(word == "_" ? kAbsent : AddOperand(word));
      }
    }
    const std::vector<ValueId> all =
        builder_.Ops(recording.op(), operands, wanted.size(), attributes);
    for (size_t i = 0; i < all.size(); ++i) {
      if (wanted[i] == 'y') results_.push_back(all[i]);
      if (!recording.Has("!typed")) continue;
      builder_.Declare(all[i], {Type::Kind::kTensor, *DTypeNamed(SplitAt(words[1], "[")[0])});
    }
  }

  const std::vector<ValueId>& results() const { return results_; }
  absl::StatusOr<Inference> Infer() {
    return dimsat::Infer(std::move(builder_).Finish(results_), {.rules = &rules_});
  }

 private:
  static int OpsetOf(const Recording& recording) {
    return recording.Has("@") ? std::stoi(SplitAt(recording.call, "@ ")[1]) : 21;
  }

  ValueId AddTensor(const std::string& type) {
    const std::string op = absl::StrCat("test.Operand", operand_count_++);
    const absl::Status declared =
        rules_.Declare(absl::StrFormat("%s: [%s] -> %s", op, absl::StrJoin(symbols_, ","), type));
    EXPECT_TRUE(declared.ok()) << declared;
    return builder_.Op(op, {sizes_});
  }

  ValueId AddOperand(const std::string& word) {
    const size_t end = word.find(']') + 1;
    if (end == word.size() || word[end] == '~') return AddTensor(word.substr(0, end));
    const Words type = SplitAt(word.substr(0, end), "[],");
    const DType dtype = *DTypeNamed(type[0]);
    std::vector<int64_t> dims;
    size_t count = 1;
    for (size_t i = 1; i < type.size(); ++i) count *= dims.emplace_back(std::stoll(type[i]));
    const std::string elements = word.substr(end + 1);
    if (word[end] == ':') {
      const ValueId shape = builder_.Op("Shape", {AddTensor(absl::StrCat("[", elements, "]"))});
      const ValueId cast = builder_.Op("Cast", {shape}, {{"to", static_cast<int>(dtype)}});
      return builder_.Op("Reshape", {cast, builder_.Ints(dims)});
    }
    const Words listed = SplitAt(elements, ",");
    std::vector<double> numbers(count);
    for (size_t i = 0; i < count; ++i) numbers[i] = std::stod(listed[i % listed.size()]);
    return builder_.Initializer(builder_.MakeConstant(dtype, dims, numbers));
  }

  GraphBuilder builder_;
  OpRules rules_;
  Words symbols_;
  ValueId sizes_ = kAbsent;
  int operand_count_ = 0;
  std::vector<ValueId> results_;
};

// Gives each symbol that depends on data the size of the first axis that is just that symbol.
void ExpectRecordedType(const Symbolic& value, const std::string& recorded, Binding& binding) {
  const Words parts = SplitAt(recorded, "[],");
  SCOPED_TRACE("inferred " + value.ToString());
  EXPECT_EQ(Name(value.dtype()), parts[0]);
  ASSERT_TRUE(value.ranked());
  ASSERT_EQ(value.shape().rank() + 1, std::ssize(parts));
  for (int64_t axis = 0; axis < value.shape().rank(); ++axis) {
    const Dim dim = value.shape()[axis];
    const int64_t real = std::stoll(parts[axis + 1]);
    if (const std::optional<std::string> name = dim.AsSymbol()) binding.try_emplace(*name, real);
    // A formula over sizes that no axis shows cannot be checked.
    EXPECT_EQ(Solver::Evaluate(dim, binding).value_or(real), real) << "axis " << axis;
  }
}

class OnnxRecording : public ::testing::TestWithParam<Recording> {};

TEST_P(OnnxRecording, AgreesWithEveryRun) {
  CallGraph call(GetParam());
  const absl::StatusOr<Inference> inference = call.Infer();
  ASSERT_TRUE(inference.ok()) << inference.status();
  ASSERT_FALSE(inference->conflict) << inference->conflict->message;
  for (const SymbolInfo& symbol : inference->symbols) {
    if (symbol.origin == Origin::kInput) continue;
    EXPECT_TRUE(symbol.origin == Origin::kData && GetParam().Has("!data")) << symbol.name;
  }
  for (const Words& run : GetParam().runs) {
    SCOPED_TRACE(absl::StrJoin(run, " "));
    Binding binding;
    auto word = run.begin();
    for (; *word != "->"; ++word)
      binding[SplitAt(*word, "=")[0]] = std::stoll(SplitAt(*word, "=")[1]);
    const bool accepted =
        std::ranges::all_of(inference->requirements, [&](const Requirement& need) {
          return Solver::Evaluate(need.claim, binding).value_or(false);
        });
    EXPECT_EQ(accepted, run.back() != "rejected");
    if (run.back() == "rejected") continue;
    ASSERT_EQ(run.end() - word - 1, std::ssize(call.results()));
    for (const ValueId id : call.results())
      ExpectRecordedType(inference->values[id], *++word, binding);
    for (const SymbolInfo& symbol : inference->symbols) {
      const Predicate within = symbol.symbol >= symbol.min.value_or(symbol.symbol) &&
                               symbol.symbol <= symbol.max.value_or(symbol.symbol);
      EXPECT_TRUE(Solver::Evaluate(within, binding).value_or(true)) << within;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, OnnxRecording, ::testing::ValuesIn(ReadRecordings()),
                         [](const ::testing::TestParamInfo<Recording>& info) {
                           return absl::StrCat(SplitAt(info.param.op(), ".").back(), "_",
                                               info.index);
                         });

TEST(OnnxRules, CoverEveryStandardOpOnce) {
  const Words rules = OpRules::BuiltInNames(Dialect::kOnnx);
  for (const std::string& op : KnownOnnxOps()) {
    const auto count = std::ranges::count(rules, op);
    EXPECT_TRUE(count == 1 || (count == 0 && op.starts_with("com.microsoft."))) << op;
  }
}

}  // namespace
}  // namespace dimsat

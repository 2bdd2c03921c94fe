// Holds each rule and each kernel against the recordings of the calls in runtime/calls.
#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_join.h"

#include "dimsat/coverage.h"
#include "dimsat/known_ops.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "dimsat/sketch.h"
#include "graph/support.h"
#include "recordings/witness.h"
#include "runtime/executor/targets.h"

namespace dimsat::recordings {
namespace {

using runtime::OpCall;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct RecordedCall : OpCall {
  std::vector<RecordedRun> runs;  // None if it has not been recorded as it stands.
};

struct Library {
  Library() {
    for (const OpCall& call : Must(runtime::BuiltInCalls())) {
      if (call.Noted("unrecorded")) continue;
      if (!files.contains(call.family)) files[call.family] = ReadRecordings(call.family);
      calls.push_back({call, files[call.family][call.ToString()]});
    }
  }

  std::vector<RecordedCall> calls;
  std::map<std::string, Recordings> files;
};

const std::vector<RecordedCall>& Calls() {
  static const Library kLibrary;
  return kLibrary.calls;
}

bool HasRule(const OpCall& call) {
  return OpRules::BuiltIn(call.graph.dialect, call.op) != nullptr;
}

void Report(const OpCall& call, const Faults& faults) {
  if (faults.empty()) return;
  ADD_FAILURE() << call.family << ": " << call.ToString() << "\n  "
                << absl::StrJoin(faults, "\n  ");
}

TEST(Recordings, AreOfTheCallsAsTheyStand) {
  const std::set<std::string> notes = {"arbitrary", "data",   "eager",   "inferred", "lax",
                                       "reference", "strict", "unknown", "unranked", "unsupported"};
  std::map<std::string, std::set<std::string>> written;
  for (const RecordedCall& call : Calls()) {
    written[call.family].insert(call.ToString());
    if (call.runs.empty()) Report(call, {"run scripts/runtime/record.py to record it"});
    for (const std::string& note : call.notes) EXPECT_THAT(notes, Contains(note));
  }
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(DIMSAT_SOURCE_DIR "/tests/recordings")) {
    if (entry.path().extension() != ".txt" || entry.path().stem() == "CMakeLists") continue;
    const std::string family = entry.path().parent_path().filename() / entry.path().stem();
    for (const auto& [call, runs] : ReadRecordings(family)) {
      EXPECT_TRUE(written[family].contains(call)) << family << " no longer has the call " << call;
    }
  }
}

TEST(Rules, AgreeWithEveryRun) {
  for (const RecordedCall& call : Calls()) {
    if (HasRule(call)) Report(call, RuleFaults(call, call.runs));
  }
}

using Executors = runtime::TargetTest;

TEST_P(Executors, AgreeWithEveryRun) {
  const Kernels kernels = [](const Graph& graph, const std::vector<Data>& inputs) {
    return RunGraph(graph, inputs);
  };
  for (const RecordedCall& call : Calls()) {
    if (call.HasKernels()) Report(call, KernelFaults(call, call.runs, kernels));
  }
}

using runtime::Target;
using runtime::TargetName;
DIMSAT_ON_EVERY_TARGET(Executors);

bool ShowsElements(const Seen& seen) {
  return !seen.shown.empty() || std::ranges::any_of(seen.members, ShowsElements);
}

void AddOps(const Region& region, std::set<std::string>& ops) {
  for (const Node& node : region.nodes) {
    ops.insert(RuleName(node));
    for (const Region& inner : node.regions) AddOps(inner, ops);
  }
}

std::set<std::string> OpsOfSavedPrograms() {
  std::set<std::string> ops;
  for (const auto& path : ModelsIn({"tests/ops/paddle"})) AddOps(Must(ReadModel(path)).main, ops);
  return ops;
}

TEST(Calls, HoldEveryRuleAndEveryKernel) {
  std::set<std::pair<Dialect, std::string>> shapes_held;
  std::set<std::pair<Dialect, std::string>> elements_held;
  for (const RecordedCall& call : Calls()) {
    const bool computed = call.HasKernels() && !call.Noted("unsupported");
    for (const RecordedRun& run : call.runs) {
      if (!run.refused) shapes_held.emplace(call.graph.dialect, call.op);
      if (computed && std::ranges::any_of(run.results, ShowsElements)) {
        elements_held.emplace(call.graph.dialect, call.op);
      }
    }
  }
  // The saved programs hold the ops that Python cannot build alone, and program_test.cc their
  // kernels.
  for (const std::string& op : OpsOfSavedPrograms()) {
    if (shapes_held.emplace(Dialect::kPaddle, op).second)
      elements_held.emplace(Dialect::kPaddle, op);
  }
  std::vector<std::string> rules;
  std::vector<std::string> kernels;
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    for (const std::string& op : OpRules::BuiltInNames(dialect)) {
      const auto among = [&](const auto& held) {
        return held.contains({dialect, op}) || held.contains({dialect, op + "_"});
      };
      const size_t dot = op.rfind('.');
      const std::string usual = dialect == Dialect::kPaddle ? "pd_op" : "";
      const std::string domain = dot == std::string::npos ? usual : op.substr(0, dot);
      if (!among(shapes_held)) {
        rules.push_back(op.substr(dot + 1));
      } else if (HasKernel(dialect, domain, op.substr(dot + 1)) && !among(elements_held)) {
        kernels.push_back(op);
      }
    }
  }
  EXPECT_THAT(kernels, IsEmpty());
  // onnxruntime has no CPU kernel for these, but for the searches, which take whole models, and for
  // those that take a map or a sparse tensor, which other_domains_test.cc has.
  const std::string onnx =
      "GRUUnit ImageDecoder CastMap DictVectorizer BeamSearch BiasDropout BiasSoftmax ComplexMul "
      "ComplexMulConj DecoderAttention DecoderMaskedSelfAttention DequantizeBFP "
      "DequantizeWithOrder FusedMatMulActivation GemmFloat8 GemmaRotaryEmbedding GreedySearch "
      "Irfft "
      "NhwcConv NhwcFusedConv QLinearReduceMean QOrderedAttention QOrderedGelu "
      "QOrderedLayerNormalization QOrderedLongformerAttention QOrderedMatMul QuantizeBFP "
      "QuantizeWithOrder ReduceSumInteger RelativePositionBias RemovePadding Rfft Sampling "
      "SparseToDenseMatMul WhisperBeamSearch QLinearConvTranspose";
  // docs/paddle.md says why none of these can be recorded. paddle_rules_test.cc has them.
  const std::string paddle =
      " ap_facade assert assign_pos broadcast concat gather pool2d reduce_max reduce_min "
      "reduce_prod reduce_sum reshape slice split uniform_random detection_map feed moe "
      "number_count select select_input";
  EXPECT_EQ(absl::StrJoin(rules, " "), onnx + paddle);
}

// `coverage` goes by the notes, since neither recordings nor programs are compiled in.
TEST(Coverage, NamesTheTruthThatIsHeld) {
  std::map<std::string, Truth> held;
  const auto hold = [&held](Dialect dialect, const std::string& op, Truth truth) {
    const std::string name = (dialect == Dialect::kPaddle ? "paddle." : "") + op;
    for (const std::string& key : {name, name.substr(0, name.find_last_not_of('_') + 1)}) {
      held[key] = std::max(held[key], truth);
    }
  };
  for (const RecordedCall& call : Calls()) {
    if (std::ranges::all_of(call.runs, &RecordedRun::refused)) continue;
    const Truth truth = call.Noted("reference") ? Truth::kReference : Truth::kRuns;
    hold(call.graph.dialect, call.op, call.Noted("inferred") ? Truth::kInferred : truth);
  }
  for (const std::string& op : OpsOfSavedPrograms()) hold(Dialect::kPaddle, op, Truth::kRuns);
  for (const OpCoverage& op : Must(MeasureCoverage({.runs = 1}))) {
    const std::string name = op.dialect == "onnx" ? op.op : op.dialect + "." + op.op;
    EXPECT_EQ(Name(op.truth), Name(op.rule ? held[name] : Truth::kNone)) << name;
  }
}

TEST(Rules, CoverEachDialectsOwnList) {
  for (const Dialect dialect : {Dialect::kOnnx, Dialect::kPaddle}) {
    const std::vector<std::string> names = OpRules::BuiltInNames(dialect);
    EXPECT_TRUE(std::ranges::adjacent_find(names) == names.end()) << "an op has two rules";
  }
  const auto has_rule = [](Dialect dialect) {
    return [dialect](const std::string& op) { return OpRules::BuiltIn(dialect, op) != nullptr; };
  };
  std::vector<std::string> onnx = KnownOnnxOps();
  EXPECT_GE(onnx.size(), 400);
  std::erase_if(onnx, has_rule(Dialect::kOnnx));
  // These wrap a compiled model, of which only their declarations tell.
  EXPECT_THAT(onnx, ::testing::ElementsAre("com.microsoft.EPContext", "com.microsoft.Snpe"));
  EXPECT_EQ(KnownPaddleOps().size(), 480);
  EXPECT_TRUE(std::ranges::all_of(KnownPaddleOps(), has_rule(Dialect::kPaddle)));
}

const RecordedCall& CallOf(std::string_view sketch) {
  const auto call = std::ranges::find(Calls(), sketch, &OpCall::sketch);
  if (call == Calls().end()) throw std::runtime_error("there is no call " + std::string(sketch));
  return *call;
}

TEST(Witness, CatchesWrongRules) {
  const RecordedCall& mv = CallOf("mv(float32[m, k], float32[j])");
  const std::pair<const char*, const char*> wrong_rules[] = {
      {"mv: [m, k], [k] -> [k]", "shape [k] gives"},
      {"mv: [m, k], [k] -> [max(m, 1)]", "m=0, none assumed: shape"},
      {"mv: [m, k], [k] -> int64[m]", "type int64"},
      {"mv: [m, _], [_] -> [m]", "no requirement"},
      {"mv: [m, k], [k] -> [m] where k <= m", "it ran without"},
      {"mv: [m, k], [k] -> [_]", "of origin data"},
      {"mv: [m, k], [k] -> [r] where 0 <= r <= k", "bound 0 <= "},
      {"mv: [m, k], [k] -> [r // 2] where 0 <= r <= m", "no values of the fresh symbols"},
      {"mv: [m, k], [k] -> [r + s] where 0 <= r <= 1, 0 <= s <= 1", "no values of the fresh"},
  };
  for (const auto& [signature, fault] : wrong_rules) {
    OpRules rules;
    ASSERT_TRUE(rules.Declare(signature).ok()) << signature;
    EXPECT_THAT(RuleFaults(mv, mv.runs, &rules), Contains(HasSubstr(fault))) << signature;
  }
  EXPECT_THAT(RuleFaults(mv, {}), Contains("no run was compared"));
}

TEST(Witness, HoldsARuleToWhatInferMetaSays) {
  const RecordedCall& decode = CallOf("decode_jpeg(uint8[n], mode='rgb')");
  const std::pair<const char*, const char*> wrong_rules[] = {
      {"decode_jpeg: _ -> uint8[1, _, _]", "but is really [3]"},
      {"decode_jpeg: _ -> uint8[3, _]", "but is really [3, -1, -1]"},
      {"decode_jpeg: _ -> float32[3, _, _]", "type float32"},
      {"decode_jpeg: [n] -> uint8[3, n, _]", "a formula for a -1"},
  };
  for (const auto& [signature, fault] : wrong_rules) {
    OpRules rules;
    ASSERT_TRUE(rules.Declare(signature).ok()) << signature;
    EXPECT_THAT(RuleFaults(decode, decode.runs, &rules), Contains(HasSubstr(fault))) << signature;
  }
}

TEST(Witness, CatchesWrongKernels) {
  const RecordedCall& call = CallOf("Add(float32[a, b], float32[c, d])");
  const std::pair<const char*, const char*> wrong_kernels[] = {
      {"Sub(x, y)", "element 0 is"},
      {"Transpose(Add(x, y))", "] is really float32["},
      {"Cast(Add(x, y), to=11)", "float64["},
      {"Neg(x)", "does not refuse"},
      {"Add(x, Transpose(y))", "INVALID_ARGUMENT"},
      {"Odd(x, y)", "UNIMPLEMENTED"},
      {"z = Add(x, y); Reshape(ScatterND(Reshape(z, [-1]), [[-1]], [9.0]), Shape(z))", "checksum"},
  };
  for (const auto& [sketch, fault] : wrong_kernels) {
    const std::string inputs = "x = float32[a, b]; y = float32[c, d]; ";
    const Graph wrong = Must(ParseSketch(Dialect::kOnnx, inputs + sketch));
    const auto run = [&wrong](const Graph& /*graph*/, const std::vector<Data>& data) {
      return Must(Executor::Create(wrong)).Run(data);
    };
    EXPECT_THAT(KernelFaults(call, call.runs, run), Contains(HasSubstr(fault))) << sketch;
  }
  EXPECT_THAT(KernelFaults(call, {}, nullptr), Contains("no run was compared"));
}

TEST(Recordings, OfAnotherVersionOrMissingAreRefused) {
  EXPECT_EQ(ParseRecordings("# Version 1.\nf()\n  n=1 | n=2 -> refused\n").at("f()").size(), 2);
  EXPECT_ANY_THROW(ParseRecordings("# Version 2.\nf()\n  n=1 -> refused\n"));
  EXPECT_ANY_THROW(ParseRecordings("# Version 1.\nf()\n  n=1\n"));
  EXPECT_ANY_THROW(ReadRecordings("onnx/absent"));
}

}  // namespace
}  // namespace dimsat::recordings

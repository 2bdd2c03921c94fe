// Infers each recorded case on symbolic inputs, and holds it against real Paddle's runs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "dimsat/known_ops.h"
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "ops/paddle/recording.h"

namespace dimsat::paddle {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

bool MentionsAny(const Recording& recording, std::initializer_list<const char*> texts) {
  return std::ranges::any_of(texts, [&](const char* text) {
    return absl::StrContains(recording.expression, text) ||
           std::ranges::count(recording.ops, text) > 0;
  });
}

// All other cases must come out as formulas of the input sizes.
Origin WorstAllowedOrigin(const Recording& recording) {
  // A rank that varies, or scratch space.
  if (MentionsAny(recording, {"squeeze(f32[n,c]", "squeeze(f32[n,1], [])", "einsum", "lstsq(f32[b",
                              "rnn(", "f32[b2,3])"})) {
    return Origin::kUnknown;
  }
  return MentionsAny(recording, {"hidden(",
                                 "scale_factor=holding",
                                 "scale_factor=[.7",
                                 "bincount",
                                 "batch_norm(",
                                 "bipartite_match",
                                 "class_center_sample",
                                 "distribute_fpn_proposals",
                                 "generate_proposals",
                                 "lstsq",
                                 "masked_select",
                                 "match_matrix_tensor",
                                 "nms",
                                 "nonzero",
                                 "read_file",
                                 "reindex_graph",
                                 "repeat_interleave_with",
                                 "sample_n",
                                 "segment_pool",
                                 "sequence_mask(holding",
                                 "sequence_pool",
                                 "unique",
                                 "viterbi_decode"})
             ? Origin::kData
             : Origin::kInput;
}

// Paddle lets a window op return an empty tensor. dimsat requires one window at least.
bool HasNoWindow(const Recording& recording, const Recording::Run& run) {
  return MentionsAny(recording, {"conv", "pool"}) && std::ranges::count(run.tensors[0].dims, 0) > 0;
}

bool InvolvesEmptyTensor(const Recording::Run& run) {
  return std::ranges::any_of(run.binding, [](const auto& entry) { return entry.second == 0; }) ||
         (!run.rejected && std::ranges::count(run.tensors[0].dims, 0) > 0);
}

std::vector<std::string> FaultsOfRun(const Recording& recording, const Recording::Run& run,
                                     const Graph& graph, const Inference& inference) {
  std::vector<SeenTensor> written;
  for (size_t i = 0; i < run.tensors.size(); ++i) {
    if (run.tensors[i].dtype == DType::kUnknown) continue;
    SeenTensor& seen = written.emplace_back(run.tensors[i]);
    seen.value = FindValue(graph, recording.results.at(i));
    // Several kernels give the wrong type for an empty operand.
    if (InvolvesEmptyTensor(run)) seen.dtype = DType::kUnknown;
  }
  Binding binding = run.binding;
  std::vector<std::string> faults = Contradictions(inference, written, binding);
  if (!MeetsAssumptions(inference, binding)) faults.emplace_back("it breaks an assumption");
  if (const auto claim = BrokenClaim(inference, binding)) {
    faults.push_back("it ran without " + *claim);
  }
  return faults;
}

// Only a run with an empty tensor may be left out, and only by a reported assumption.
std::vector<std::string> Faults(const Recording& recording, bool allow_empty,
                                const OpRules* rules = nullptr) {
  const absl::StatusOr<Graph> graph = ParsePaddle(recording.program);
  if (!graph.ok()) return {graph.status().ToString()};
  if (recording.runs.empty()) return {"it has not been recorded"};
  InferOptions options{.inputs = recording.inputs, .rules = rules};
  for (const auto& [symbol, size] : recording.runs[0].binding) {
    if (allow_empty) options.allow_empty.push_back(symbol);
  }
  const absl::StatusOr<Inference> inference = Infer(*graph, options);
  if (!inference.ok()) return {inference.status().ToString()};
  if (inference->conflict) return {inference->conflict->message};
  std::vector<std::string> faults = inference->unsupported;
  const Origin worst = WorstAllowedOrigin(recording);
  for (const std::string& name : recording.results) {
    const Symbolic& result = inference->values[FindValue(*graph, name)];
    if (OriginOf(*inference, result) > worst ||
        (result.dtype() == DType::kUnknown && worst != Origin::kUnknown)) {
      faults.push_back(name + " is only known as " + result.ToString());
    }
  }
  for (const Recording::Run& run : recording.runs) {
    const bool refused = BrokenClaim(*inference, run.binding).has_value();
    if (run.rejected) {
      if (!refused && !allow_empty) faults.push_back(run.text + ": no requirement says so");
    } else if (!(refused && HasNoWindow(recording, run)) &&
               (!InvolvesEmptyTensor(run) || MeetsAssumptions(*inference, run.binding))) {
      for (const std::string& fault : FaultsOfRun(recording, run, *graph, *inference)) {
        faults.push_back(run.text + ": " + fault);
      }
    }
  }
  return faults;
}

class PaddleRecordings : public ::testing::TestWithParam<std::string> {};

TEST_P(PaddleRecordings, AgreeWithTheRules) {
  for (const Recording& recording : ReadRecordings(GetParam())) {
    for (const bool allow_empty : {false, true}) {
      const std::vector<std::string> faults = Faults(recording, allow_empty);
      if (faults.empty()) continue;
      ADD_FAILURE() << recording.expression << (allow_empty ? ", with empty inputs allowed" : "")
                    << "\n  " << absl::StrJoin(faults, "\n  ");
      break;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Families, PaddleRecordings, ::testing::ValuesIn(RecordedFamilies()),
                         [](const auto& param) { return param.param; });

TEST(PaddleRecordingsCheck, CatchesWrongRules) {
  const Recording mv = ReadRecordings("linalg").front();
  const std::pair<const char*, const char*> wrong_rules[] = {
      {"mv: [m, k], [k] -> [k]", "is really"},
      {"mv: [m, k], [k] -> [max(m, 1) + 1]", "is really"},
      {"mv: [m, k], [k] -> int64[m]", "is really"},
      {"mv: [m, _], [_] -> [m]", "no requirement"},
      {"mv: [m, k], [k] -> [m] where k <= m", "it ran without"},
      {"mv: [m, k], [k] -> [_]", "only known as"},
      {"mv: [m, k], [k] -> [r] where 0 <= r <= k", "the bound"},
  };
  for (const auto& [signature, fault] : wrong_rules) {
    OpRules rules;
    ASSERT_TRUE(rules.Declare(signature).ok()) << signature;
    EXPECT_THAT(Faults(mv, /*allow_empty=*/false, &rules), Contains(HasSubstr(fault))) << signature;
  }
}

// The ops whose results are compared: the last of each case, and those in the saved programs.
std::set<std::string> HeldOps() {
  std::set<std::string> held;
  for (const std::string& family : RecordedFamilies()) {
    for (const Recording& recording : ReadRecordings(family)) {
      const auto last = std::find_if(recording.ops.rbegin(), recording.ops.rend(),
                                     [](const std::string& op) { return op != "builtin.split"; });
      if (last != recording.ops.rend()) held.insert(*last);
    }
  }
  for (const std::string& name : DataFiles("programs", ".truth.json")) {
    const Graph graph = ReadModel(DataPath("programs/" + name + ".json")).value();
    std::vector<const Region*> regions = {&graph.main};
    while (!regions.empty()) {
      const Region& region = *regions.back();
      regions.pop_back();
      for (const Node& node : region.nodes) {
        held.insert(RuleName(node));
        for (const Region& inner : node.regions) regions.push_back(&inner);
      }
    }
  }
  return held;
}

TEST(PaddleRules, AreEachHeldByRealPaddle) {
  const std::set<std::string> held = HeldOps();
  const std::vector<std::string> names = OpRules::BuiltInNames(Dialect::kPaddle);
  std::vector<std::string> unheld;
  for (const std::string& name : names) {
    if (!held.contains(name) && !held.contains(name + "_")) unheld.push_back(name);
  }
  // paddle.jit.save drops the first and does not write the others. rules_test.cc has them.
  EXPECT_THAT(unheld, ElementsAre("assert", "builtin.slice", "select_input"));
  EXPECT_TRUE(std::ranges::adjacent_find(names) == names.end()) << "an op has two rules";
}

TEST(PaddleRules, CoverMostOfPaddlesOwnList) {
  const std::vector<std::string> known = KnownPaddleOps();
  const auto covered = std::ranges::count_if(known, [](const std::string& op) {
    return static_cast<bool>(OpRules::BuiltIn(Dialect::kPaddle, op));
  });
  EXPECT_EQ(known.size(), 480);
  EXPECT_GE(covered, 400);
}

}  // namespace
}  // namespace dimsat::paddle

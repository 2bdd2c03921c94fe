// latency_bench [FILE.jsonl]...: the time of single questions, beside plain Z3 in the same run. It
// asks generated claims about indices, and those of each file, which is a batch for `dimsat prove`.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "dimsat/solver.h"
#include "oracle/index_queries.h"
#include "simdjson.h"

namespace dimsat {
namespace {

using oracle::Query;
using Clock = std::chrono::steady_clock;

std::vector<Query> Generated() {
  oracle::IndexQueries generator(1);
  std::vector<Query> queries(500);
  for (Query& query : queries) query = generator.Next();
  return queries;
}

std::vector<Query> Read(const char* path) {
  std::vector<Query> queries;
  simdjson::dom::parser parser;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Query& query = queries.emplace_back();
    for (const auto [key, value] : simdjson::dom::object(parser.parse(line))) {
      if (key == "claim") query.claim = std::string_view(value);
      if (key != "ints" && key != "assume") continue;
      for (const std::string_view text : value) {
        (key == "ints" ? query.signed_names : query.assumptions).emplace_back(text);
      }
    }
  }
  return queries;
}

class Tally {
 public:
  // `ask` says whether it decided.
  void Time(const auto& ask) {
    const Clock::time_point start = Clock::now();
    decided_ += ask() ? 1 : 0;
    microseconds_.push_back(
        std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }

  double total() const { return std::accumulate(microseconds_.begin(), microseconds_.end(), 0.0); }

  void Report(benchmark::State& state, const std::string& prefix) {
    std::ranges::sort(microseconds_);
    const size_t count = microseconds_.size();
    state.counters[prefix + "median_us"] = microseconds_[count / 2];
    state.counters[prefix + "p99_us"] = microseconds_[count * 99 / 100];
    state.counters[prefix + "%decided"] = 100 * decided_ / static_cast<double>(count);
  }

 private:
  std::vector<double> microseconds_;
  double decided_ = 0;
};

bool Decides(Solver& solver, const Query& query) {
  solver.ForgetEndedSymbols();
  const Solver::Scope scope(solver);
  for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
  for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
  const Verdict verdict = solver.Prove(*solver.ParsePredicate(query.claim), Witnesses::k120Bits);
  return verdict.outcome != Outcome::kUnknown;
}

std::vector<oracle::Expression> ConditionsAgainst(const Query& query) {
  std::vector<oracle::Expression> conditions = {{"not", {oracle::Parse(query.claim)}}};
  for (const std::string& fact : query.assumptions) conditions.push_back(oracle::Parse(fact));
  std::set<std::string> names;
  for (const oracle::Expression& condition : conditions) CollectNames(condition, names);
  for (const std::string& name : query.signed_names) names.erase(name);
  for (const std::string& name : names) conditions.push_back({">=", {{name}, {"0"}}});
  return conditions;
}

void Latency(benchmark::State& state, const std::vector<Query>& queries) {
  if (queries.empty()) return state.SkipWithError("there are no queries");
  Tally ours;
  Tally theirs;
  for ([[maybe_unused]] const auto step : state) {
    Solver solver;
    for (const Query& query : queries) ours.Time([&] { return Decides(solver, query); });
    oracle::Z3 z3(/*timeout_ms=*/200);
    for (const Query& query : queries) {
      const std::vector<oracle::Expression> conditions = ConditionsAgainst(query);
      theirs.Time([&] { return z3.Check(conditions) != oracle::Z3::Answer::kUnknown; });
    }
  }
  state.counters["speed_up"] = theirs.total() / ours.total();
  ours.Report(state, "");
  theirs.Report(state, "z3_");
}

}  // namespace
}  // namespace dimsat

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  benchmark::RegisterBenchmark("generated", dimsat::Latency, dimsat::Generated())->Iterations(1);
  for (int i = 1; i < argc; ++i) {
    const std::string name = std::filesystem::path(argv[i]).stem();
    benchmark::RegisterBenchmark(name.c_str(), dimsat::Latency, dimsat::Read(argv[i]))
        ->Iterations(1);
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::fprintf(stderr, "latency_bench: %s\n", error.what());
  return 2;
}

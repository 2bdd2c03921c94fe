// The solver on generated queries: time, who decides, what saturation adds, and which rules fire.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <string>
#include <variant>
#include <vector>

#include "dimsat/solver.h"
#include "oracle/random_queries.h"

namespace dimsat {
namespace {

using oracle::Query;
using Queries = std::vector<Query>;

Queries Generate(Query (oracle::RandomQueries::*kind)()) {
  oracle::RandomQueries generator(1);
  Queries queries(2000);
  for (Query& query : queries) query = (generator.*kind)();
  return queries;
}

const Queries& Shapes() {
  static const Queries kQueries = Generate(&oracle::RandomQueries::AboutShapes);
  return kQueries;
}

const Queries& Arbitrary() {
  static const Queries kQueries = Generate(&oracle::RandomQueries::Arbitrary);
  return kQueries;
}

void SetUp(Solver& solver, const Query& query) {
  for (const std::string& name : query.signed_names) solver.Symbol(name, Domain::kSigned);
  for (const std::string& fact : query.assumptions) solver.Assume(*solver.ParsePredicate(fact));
}

void ProveInScope(Solver& solver, const Query& query) {
  const Solver::Scope scope(solver);
  SetUp(solver, query);
  benchmark::DoNotOptimize(solver.Prove(*solver.ParsePredicate(query.claim)));
}

size_t SimplifiedLength(Solver& solver, const Query& query) {
  const Solver::Scope scope(solver);
  SetUp(solver, query);
  return std::visit([&](const auto& value) { return solver.Simplify(value).ToString().size(); },
                    *solver.Parse(query.expression));
}

void ReportTimePerQuery(benchmark::State& state, size_t queries) {
  state.counters["per_query"] = benchmark::Counter(
      static_cast<double>(queries),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

void Prove(benchmark::State& state, const Queries& (*set)(), Budgets budgets) {
  const Queries& queries = set();
  Solver solver(budgets);
  for ([[maybe_unused]] const auto step : state) {
    for (const Query& query : queries) ProveInScope(solver, query);
  }
  ReportTimePerQuery(state, queries.size());
  const Statistics statistics = solver.statistics();
  const auto percent = [&](int64_t count) {
    return benchmark::Counter(
        100.0 * static_cast<double>(count) / static_cast<double>(queries.size()),
        benchmark::Counter::kAvgIterations);
  };
  for (size_t rung = 0; rung < statistics.decided_by.size(); ++rung) {
    state.counters["%" + std::string(Name(static_cast<Rung>(rung)))] =
        percent(statistics.decided_by[rung]);
  }
  state.counters["%unknown"] = percent(statistics.undecided);
}

void Simplify(benchmark::State& state, const Queries& (*set)(), Budgets budgets) {
  const Queries& queries = set();
  Solver solver(budgets);
  size_t characters = 0;
  for ([[maybe_unused]] const auto step : state) {
    characters = 0;
    for (const Query& query : queries) characters += SimplifiedLength(solver, query);
  }
  ReportTimePerQuery(state, queries.size());
  state.counters["characters"] =
      static_cast<double>(characters) / static_cast<double>(queries.size());
}

void RuleFirings(benchmark::State& state) {
  Solver solver({.smt_rlimit = 0});
  for ([[maybe_unused]] const auto step : state) {
    for (const Queries* queries : {&Shapes(), &Arbitrary()}) {
      for (const Query& query : *queries) {
        ProveInScope(solver, query);
        SimplifiedLength(solver, query);
      }
    }
  }
  for (const auto& [rule, count] : solver.statistics().rule_firings) {
    state.counters[rule] = static_cast<double>(count);
  }
}

// The peak memory after a million scoped queries, over that after the first ten thousand.
void MillionScopes(benchmark::State& state) {
  const auto peak = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss);
  };
  Solver solver({.smt_rlimit = 0});
  oracle::RandomQueries generator(2);
  double early = 0;
  int64_t count = 0;
  for ([[maybe_unused]] const auto step : state) {
    Query query = generator.AboutShapes();
    query.assumptions.push_back("n != " + std::to_string(1000 + count));  // No two are alike.
    ProveInScope(solver, query);
    if (++count == 10000) early = peak();
  }
  state.counters["memory_ratio"] = peak() / early;
  state.counters["terms_held"] = static_cast<double>(solver.statistics().terms);
}

constexpr Budgets kNoSmt = {.smt_rlimit = 0};
constexpr Budgets kNoSaturation = {.rewrites = 0, .smt_rlimit = 0};

// First, so that the peak is its own.
BENCHMARK(MillionScopes)->Iterations(1000000);
BENCHMARK_CAPTURE(Prove, shapes, Shapes, Budgets{});
BENCHMARK_CAPTURE(Prove, shapes_no_smt, Shapes, kNoSmt);
BENCHMARK_CAPTURE(Prove, shapes_no_saturation, Shapes, kNoSaturation);
BENCHMARK_CAPTURE(Prove, arbitrary, Arbitrary, Budgets{});
BENCHMARK_CAPTURE(Prove, arbitrary_no_smt, Arbitrary, kNoSmt);
BENCHMARK_CAPTURE(Prove, arbitrary_no_saturation, Arbitrary, kNoSaturation);
BENCHMARK_CAPTURE(Simplify, shapes, Shapes, kNoSmt);
BENCHMARK_CAPTURE(Simplify, shapes_no_saturation, Shapes, kNoSaturation);
BENCHMARK_CAPTURE(Simplify, arbitrary, Arbitrary, kNoSmt);
BENCHMARK_CAPTURE(Simplify, arbitrary_no_saturation, Arbitrary, kNoSaturation);
BENCHMARK(RuleFirings)->Iterations(1);

}  // namespace
}  // namespace dimsat

// differential COUNT [SEED [indices]]: the long run of which the tests take a slice. Exits 1 on any
// fault.
#include <cstdlib>
#include <iostream>
#include <map>

#include "oracle/differential.h"

int main(int argc, char** argv) {
  const int64_t count = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1000000;
  const uint64_t seed = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : 1;
  const bool about_indices = argc > 3;
  dimsat::oracle::RandomQueries queries(seed);
  dimsat::oracle::IndexQueries indices(seed);
  dimsat::oracle::Z3 z3(/*timeout_ms=*/5);
  dimsat::Solver solver({.smt_timeout_ms = 20});
  std::map<std::string_view, int64_t> tally = {{"wrong", 0}};
  for (int64_t i = 0; i < count; ++i) {
    std::string fault;
    if (about_indices) {
      const dimsat::oracle::IndexQuery query = indices.Next();
      const dimsat::Verdict verdict = Prove(solver, query);
      ++tally[Name(verdict.outcome)];
      fault = FindFault(query, verdict, indices);
    } else {
      const dimsat::oracle::Query query = i % 16 == 0 ? queries.AboutShapes() : queries.Arbitrary();
      const dimsat::oracle::Answers answers = Ask(solver, query);
      ++tally[Name(answers.verdict.outcome)];
      fault = FindFault(query, answers, &z3);
    }
    if (i % 100000 == 99999) std::cerr << i + 1 << " done\n";
    if (!fault.empty()) {
      ++tally["wrong"];
      std::cout << "query " << i << ": " << fault << '\n' << std::flush;
    }
  }
  for (const auto& [name, total] : tally) std::cout << name << ' ' << total << ", ";
  std::cout << "terms still held " << solver.statistics().terms << '\n';
  return tally["wrong"] == 0 ? 0 : 1;
}

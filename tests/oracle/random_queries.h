// Seeded queries as text. Only the raw engine is used, so every platform gets the same ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace dimsat::oracle {

struct Query {
  std::vector<std::string> signed_names;
  std::vector<std::string> assumptions;
  std::string claim;
  std::string expression;  // To simplify.
};

class RandomQueries {
 public:
  explicit RandomQueries(uint64_t seed) : random_(seed) {}

  // Any operator over a, b and c. Many claims are near an identity, since few others are true.
  Query Arbitrary();
  // What compilers ask about windows, slices, reshapes and broadcasts, with near misses.
  Query AboutShapes();
  // An index over a, b and c, put together and taken apart with radices such as n, m and 4. It has
  // no claim.
  Query AboutIndices();

 private:
  size_t Below(size_t bound) { return random_() % bound; }
  std::string Pick(const std::vector<std::string>& choices) {
    return choices[Below(choices.size())];
  }
  // Fills in the capitals of `schema`, each the same way everywhere.
  std::string Fill(const std::string& schema, const std::vector<std::string>& terms);
  std::string Term(int depth);
  std::string Condition(int depth);
  std::string Assumption();

  std::mt19937_64 random_;
};

}  // namespace dimsat::oracle

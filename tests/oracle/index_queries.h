// Seeded claims about flattened and tiled indices with symbolic extents, and their near misses.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "oracle/oracle.h"
#include "oracle/random_queries.h"

namespace dimsat::oracle {

struct IndexQuery : Query {
  // low <= name < end, where `end` may use the names before it, or be empty.
  struct Variable {
    std::string name;
    int64_t low = 0;
    std::string end;
  };
  std::vector<Variable> variables;
  // If not, the claim is true by construction.
  bool altered = false;
};

class IndexQueries {
 public:
  explicit IndexQueries(uint64_t seed) : random_(seed) {}

  // One in three is altered.
  IndexQuery Next();
  // Small values, often at the end of their range. They may fail the other assumptions.
  Values Draw(const IndexQuery& query);

 private:
  using Texts = std::vector<std::string>;

  size_t Below(size_t bound) { return random_() % bound; }
  std::string Extent(IndexQuery& query, const std::string& name);
  void AboutLayouts(IndexQuery& query);
  void AboutTiles(IndexQuery& query);
  void Alter(IndexQuery& query);

  std::mt19937_64 random_;
};

}  // namespace dimsat::oracle

// Compiles what EmitC wrote, and calls it.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "oracle/c_program.h"

namespace dimsat {

using SizeLists = std::vector<std::vector<int64_t>>;

// For each list of sizes, the result and any extents, such as "accepted 1 8 64" or "rejected".
inline std::vector<std::string> RunEmitted(std::string source, const SizeLists& lists,
                                           std::string_view flags = oracle::kStrictC) {
  source += R"(
#include <stdio.h>
static void call(const int64_t *sizes) {
  int64_t extents[model_shapes_extent_count + 1];
  const int result = model_shapes(sizes, extents);
  const int are_set = result == model_shapes_accepted || result == model_shapes_unconfirmed;
  printf("%s", result == model_shapes_accepted   ? "accepted"
               : result == model_shapes_rejected ? "rejected"
               : are_set                         ? "unconfirmed" : "unknown");
  for (int i = 0; are_set && i != model_shapes_extent_count; ++i) printf(" %lld", (long long)extents[i]);
  printf("\n");
}
int main(void) {
)";
  for (const std::vector<int64_t>& sizes : lists) {
    source += "{ const int64_t sizes[] = {";
    for (const int64_t size : sizes) {
      source += size == INT64_MIN ? "INT64_MIN, " : absl::StrFormat("%d, ", size);
    }
    source += "0}; call(sizes); }\n";
  }
  return oracle::RunC(source + "}\n", flags);
}

}  // namespace dimsat

// GoogleTest matchers for the checks of dimsat/check.h. Each matches a Graph.
//
//   EXPECT_THAT(graph, RunsAt({"height=32..1024:32", "width=32..1024:32"}));
//   EXPECT_THAT(graph, HasShape("logits=[batch, seq, 32000]"));
//   EXPECT_THAT(quantised, IsLike(graph));
//
// Only a proof matches, so Not(...) also passes on "unknown". A failure prints the counterexample,
// or why dimsat cannot tell.
#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <string>
#include <vector>

#include "dimsat/check.h"

namespace dimsat {

// Keeps GoogleTest from printing a graph's bytes.
void PrintTo(const Graph& graph, std::ostream* out);

namespace testing {

::testing::Matcher<const Graph&> RunsAt(std::vector<std::string> ranges, InferOptions options = {});
::testing::Matcher<const Graph&> HasShape(std::string expectation, InferOptions options = {});
// `other` must outlive the matcher.
::testing::Matcher<const Graph&> IsLike(const Graph& other, InferOptions options = {});

}  // namespace testing
}  // namespace dimsat

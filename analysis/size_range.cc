// Reads ranges of sizes, in dimsat's spelling and in TensorRT's.
#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "dimsat/check.h"
#include "dimsat/status_macros.h"
#include "lookup.h"

namespace dimsat {
namespace {

using Profile = std::map<ValueId, std::vector<int64_t>>;

absl::StatusOr<Profile> ParseProfile(const Graph& graph, std::string_view text) {
  Profile profile;
  for (const std::string& entry :
       std::vector<std::string>(absl::StrSplit(std::string(text), ','))) {
    const auto fail = [&](std::string_view cause) {
      return absl::InvalidArgumentError(absl::StrFormat("shape `%s`: %s", entry, cause));
    };
    const size_t colon = entry.rfind(':');
    if (colon == std::string::npos) return fail("expected NAME:1x3x224x224");
    std::string name(absl::StripAsciiWhitespace(entry.substr(0, colon)));
    // A name with a colon in it is quoted.
    if (name.size() > 2 && name.front() == '\'' && name.back() == '\'')
      name = name.substr(1, name.size() - 2);
    const ValueId id = analysis::FindValue(graph, name);
    if (std::ranges::count(graph.main.arguments, id) == 0)
      return fail("the model has no such input");
    if (profile.contains(id)) return fail("it is given twice");
    std::vector<int64_t>& sizes = profile[id];
    const std::string shape = entry.substr(colon + 1);
    if (shape == "scalar") continue;
    for (const auto size : absl::StrSplit(shape, 'x')) {
      if (!absl::SimpleAtoi(size, &sizes.emplace_back())) return fail("expected NAME:1x3x224x224");
    }
  }
  return profile;
}

}  // namespace

absl::StatusOr<SizeRange> SizeRange::Parse(std::string_view view) {
  const std::string text(view);
  const size_t equals = text.rfind('=');  // A label may hold one too.
  SizeRange range = {std::string(absl::StripAsciiWhitespace(text.substr(0, equals)))};
  const std::string sizes = equals == std::string::npos ? "" : text.substr(equals + 1);
  const std::vector<std::string> stepped = absl::StrSplit(sizes, ':');
  const std::vector<std::string> ends = absl::StrSplit(stepped[0], "..");
  if (stepped.size() <= ends.size() && ends.size() <= 2 &&
      absl::SimpleAtoi(ends.front(), &range.low) && absl::SimpleAtoi(ends.back(), &range.high) &&
      (stepped.size() == 1 || absl::SimpleAtoi(stepped[1], &range.step))) {
    return range;
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "range `%s`: expected SYMBOL=LOW..HIGH, perhaps with :STEP, or SYMBOL=SIZE", text));
}

std::string SizeRange::ToString() const {
  std::string text = absl::StrFormat("%s=%d", symbol, low);
  if (high != low) absl::StrAppendFormat(&text, "..%d", high);
  if (step != 1) absl::StrAppendFormat(&text, ":%d", step);
  return text;
}

absl::StatusOr<std::vector<SizeRange>> RangesOfProfile(const Graph& graph,
                                                       const Inference& inference,
                                                       std::string_view min_shapes,
                                                       std::string_view max_shapes) {
  DIMSAT_ASSIGN_OR_RETURN(const Profile least, ParseProfile(graph, min_shapes));
  DIMSAT_ASSIGN_OR_RETURN(Profile greatest, ParseProfile(graph, max_shapes));
  if (greatest.size() > least.size())
    return absl::InvalidArgumentError("an input has a greatest shape, but no least one");
  std::vector<SizeRange> ranges;
  for (const auto& [id, lows] : least) {
    const Shape& shape = inference.values[id].shape();
    const std::vector<int64_t>& highs = greatest[id];
    const absl::Status misfit = absl::InvalidArgumentError(
        absl::StrFormat("the least and the greatest shape of %s, %s and %s, do not fit its own, %s",
                        analysis::NameOfValue(graph, id), Shape(lows).ToString(),
                        Shape(highs).ToString(), shape.ToString()));
    if (highs.size() != lows.size() || std::ssize(lows) != shape.rank()) return misfit;
    for (size_t axis = 0; axis < lows.size(); ++axis) {
      const Dim& extent = shape.dims()[axis];
      if (const std::optional<std::string> symbol = extent.AsSymbol()) {
        ranges.push_back({*symbol, lows[axis], highs[axis]});
      } else if (!extent.SameAs(lows[axis]) || !extent.SameAs(highs[axis])) {
        return misfit;
      }
    }
  }
  return analysis::BySymbol(inference, std::move(ranges));
}

}  // namespace dimsat

#include "samples/samples.h"

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace dimsat::runtime {
namespace {

constexpr const char* kOnnxSamples =
#include "onnx.inc"
    ;
constexpr const char* kPaddleSamples =
#include "paddle.inc"
    ;

}  // namespace

std::vector<Sample> Samples(Dialect dialect) {
  const std::string text = absl::StrReplaceAll(
      dialect == Dialect::kOnnx ? kOnnxSamples : kPaddleSamples, {{"\n   ", ""}});
  std::vector<Sample> samples;
  for (const auto line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    if (absl::StartsWith(line, "#")) continue;
    const std::pair<std::string, std::string> entry =
        absl::StrSplit(line, absl::MaxSplits(": ", 1));
    for (const auto op : absl::StrSplit(entry.first, ' ')) {
      samples.push_back({std::string(op), absl::StrReplaceAll(entry.second, {{"$", op}})});
    }
  }
  return samples;
}

}  // namespace dimsat::runtime

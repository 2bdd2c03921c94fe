#include "recordings/recording.h"

#include <cstdlib>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

#include "absl/strings/str_split.h"
#include "dimsat/solver.h"
#include "graph/support.h"
#include "tensor/tensor.h"

namespace dimsat::recordings {
namespace {

std::vector<std::string> Pieces(const std::string& text, const char* separator) {
  return absl::StrSplit(text, separator, absl::SkipWhitespace());
}

Seen ParseResult(const std::string& text) {
  Seen seen;
  if (text == "-") return seen;
  if (text.starts_with("list(")) {
    seen.data.kind = Data::Kind::kList;
    for (const std::string& member : Pieces(text.substr(5, text.size() - 6), " | ")) {
      seen.data.members.push_back(seen.members.emplace_back(ParseResult(member)).data);
    }
    return seen;
  }
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar("[]"));
  std::vector<int64_t> dims;
  for (const std::string& size : Pieces(parts.at(1), ",")) dims.push_back(std::stoll(size));
  const std::pair<std::string, std::string> numbers = absl::StrSplit(parts.at(2), "checksum");
  for (const std::string& x : Pieces(numbers.first, " ")) seen.shown.push_back(std::stod(x));
  if (!numbers.second.empty()) seen.checksum = std::stod(numbers.second);
  const DType dtype = parts[0] == "unknown" ? DType::kUnknown : DTypeNamed(parts[0]).value();
  seen.data = Data::FromFloats(dtype, dims, seen.checksum ? std::vector<double>() : seen.shown);
  return seen;
}

RecordedRun ParseRun(const std::string& sizes, const std::string& outcome) {
  RecordedRun run{.text = std::string(absl::StripAsciiWhitespace(sizes)),
                  .refused = outcome == "refused"};
  for (const std::string& entry : Pieces(sizes, " ")) {
    run.sizes[Pieces(entry, "=").at(0)] = std::stoll(Pieces(entry, "=").at(1));
  }
  if (run.refused) return run;
  for (const std::string& result : Pieces(outcome, "; "))
    run.results.push_back(ParseResult(result));
  return run;
}

std::vector<Dim> Formulas(Solver& solver, const std::vector<std::string>& texts) {
  std::vector<Dim> formulas;
  formulas.reserve(texts.size());
  for (const std::string& text : texts) formulas.push_back(Must(solver.ParseDim(text)));
  return formulas;
}

}  // namespace

Recordings ParseRecordings(const std::string& text) {
  if (!text.starts_with("# Version 1.")) throw std::runtime_error("not a recording of version 1");
  Recordings recordings;
  std::string call;
  for (const std::string& line : Pieces(text.substr(text.find('\n')), "\n")) {
    if (!line.starts_with(' ')) {
      recordings[call = line];
      continue;
    }
    const std::vector<std::string> sides = absl::StrSplit(line, " -> ");
    for (const auto sizes : absl::StrSplit(sides[0], '|')) {
      recordings.at(call).push_back(ParseRun(std::string(sizes), sides.at(1)));
    }
  }
  return recordings;
}

Recordings ReadRecordings(const std::string& family) {
  const char* moved = std::getenv("DIMSAT_RECORDINGS");  // In the bundle for a GPU.
  const std::string path =
      (moved != nullptr ? moved : DIMSAT_SOURCE_DIR "/tests/recordings") + ("/" + family + ".txt");
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) throw std::runtime_error("cannot read " + path);
  return ParseRecordings(text.str());
}

std::vector<Data> InputsOf(const runtime::OpCall& call, const Binding& sizes) {
  Solver solver;
  Binding names = sizes;
  const auto value = [&names](const Dim& formula) {
    return Must(Solver::Evaluate(formula, names));
  };
  std::vector<Data> inputs;
  for (const runtime::Contents& contents : call.contents) {
    const Type& type = call.graph.values[call.graph.main.arguments[inputs.size()]].declared;
    std::vector<int64_t> dims;
    for (const Extent& extent : type.dims) {
      dims.push_back(extent.size >= 0 ? extent.size : value(Must(solver.ParseDim(extent.label))));
    }
    const std::vector<Dim> held = Formulas(solver, contents.holding);
    std::vector<double> elements;
    for (int64_t i = 0; i < runtime::Count(dims); ++i) {
      const int64_t noise = (i * 389 + std::ssize(inputs) * 211 + 17) % 1009;
      if (held.empty()) {
        const bool real = IsFloat(type.dtype);
        elements.push_back(static_cast<double>(real ? noise - 504 : noise % 2) / (real ? 512 : 1));
        continue;
      }
      names["index"] = i;
      names["noise"] = noise;
      elements.push_back(static_cast<double>(value(held[i % held.size()])));
    }
    Data& input = inputs.emplace_back(Data::FromFloats(type.dtype, dims, elements));
    std::set<int64_t> offsets;
    for (const Dim& offset : Formulas(solver, contents.offsets)) offsets.insert(value(offset));
    if (offsets.size() > 1) input.offsets.assign(offsets.begin(), offsets.end());
  }
  return inputs;
}

}  // namespace dimsat::recordings

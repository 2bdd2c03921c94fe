#include "ops/paddle/recording.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/substitute.h"

namespace dimsat::paddle {
namespace {

using Words = std::vector<std::string>;

Words SplitOnAny(const std::string& text, const char* separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

std::pair<std::string, std::string> SplitOnce(const std::string& text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

// `f32[n,3]`, `(f32[2];f32[2])` or `null`. Symbolic extents become -1.
std::string TypeJson(const std::string& text) {
  if (text == "null") return R"({"#":"NULL"})";
  if (text.front() == '(') {
    Words members = SplitOnAny(text, "(;)");
    for (std::string& member : members) member = TypeJson(member);
    return absl::Substitute(R"({"#":"0.t_vec","D":[$0]})", absl::StrJoin(members, ","));
  }
  const auto [element, extents] = SplitOnce(text, '[');
  Words dims = SplitOnAny(extents, ",]");
  for (std::string& dim : dims) {
    if (dim.find_first_not_of("0123456789") != std::string::npos) dim = "-1";
  }
  return absl::Substitute(R"({"#":"0.t_dtensor","D":[{"#":"0.t_$0"},[$1],"NCHW",[],0]})", element,
                          absl::StrJoin(dims, ","));
}

std::string PayloadJson(const std::string& kind, const std::string& value) {
  if (kind.front() != '[') {
    return absl::Substitute(R"({"#":"$0$1","D":$2})", absl::StrContains(kind, '.') ? "" : "0.a_",
                            kind, value);
  }
  Words items = SplitOnAny(value, "[,]");
  for (std::string& item : items) item = PayloadJson(kind.substr(1, kind.size() - 2), item);
  return PayloadJson("array", "[" + absl::StrJoin(items, ",") + "]");
}

// `NAME:KIND=JSON`
std::string AttributeJson(const std::string& text) {
  const auto [name, rest] = SplitOnce(text, ':');
  const auto [kind, value] = SplitOnce(rest, '=');
  return absl::Substitute(R"({"N":"$0","AT":$1})", name, PayloadJson(kind, value));
}

// `%3:TYPE ... = OP %1 ... ATTRIBUTE ...`
void AddOp(const Words& words, Recording& recording) {
  const auto equals = std::ranges::find(words, "=");
  const std::string& op = equals[1];
  Words results;
  Words operands;
  Words attributes;
  // A vector's members are recorded where builtin.split unpacks them.
  if (op != "0.split") recording.results.clear();
  for (const std::string& word : std::span(words.begin(), equals)) {
    const auto [name, type] = SplitOnce(word, ':');
    results.push_back(absl::Substitute(R"({"%":$0,"TT":$1})", name.substr(1), TypeJson(type)));
    if (type.back() == ']') recording.results.push_back(name);
    if (op != "data") continue;
    const std::string input = "x" + name.substr(1);
    attributes.push_back(AttributeJson("name:str=\"" + input + '"'));
    recording.inputs.push_back(input + "=" + type.substr(type.find('[')));
  }
  for (const std::string& word : std::span(equals + 2, words.end())) {
    word.front() == '%' ? operands.push_back(R"({"%":)" + word.substr(1) + "}")
                        : attributes.push_back(AttributeJson(word));
  }
  recording.ops.push_back(absl::StrReplaceAll(op, {{"0.", "builtin."}}));
  absl::SubstituteAndAppend(&recording.program, R"($0{"#":"$1$2","I":[$3],"O":[$4],"A":[$5]})",
                            recording.program.empty() ? "" : ",", op.starts_with("0.") ? "" : "1.",
                            op, absl::StrJoin(operands, ","), absl::StrJoin(results, ","),
                            absl::StrJoin(attributes, ","));
}

std::vector<int64_t> Integers(const std::string& text) {
  std::vector<int64_t> numbers;
  for (const std::string& word : SplitOnAny(text, ",]")) numbers.push_back(std::stoll(word));
  return numbers;
}

// `i64[2]=3,4` or `-`
SeenTensor ReadTensor(const std::string& text) {
  if (text == "-") return {};
  const auto [type, elements] = SplitOnce(text, '=');
  const auto [element, dims] = SplitOnce(type, '[');
  const std::string dtype = absl::StrReplaceAll(
      element, {{"f", "float"}, {"ui", "uint"}, {"i", "int"}, {"c", "complex"}});
  return {kAbsent, DTypeNamed(dtype).value(), Integers(dims), Integers(elements)};
}

// `n=2 ... -> TENSOR ...`
Recording::Run ReadRun(const Words& words) {
  Recording::Run run;
  run.text = absl::StrJoin(words, " ");
  const auto arrow = std::ranges::find(words, "->");
  for (const std::string& word : std::span(words.begin(), arrow)) {
    const auto [symbol, size] = SplitOnce(word, '=');
    run.binding[symbol] = std::stoll(size);
  }
  run.rejected = words.back() == "rejected";
  if (run.rejected) return run;
  for (const std::string& word : std::span(arrow + 1, words.end())) {
    run.tensors.push_back(ReadTensor(word));
  }
  return run;
}

}  // namespace

std::string DataPath(const std::string& name) {
  return DIMSAT_SOURCE_DIR "/tests/ops/paddle/" + name;
}

std::vector<std::string> DataFiles(const std::string& folder, const std::string& suffix) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(DataPath(folder))) {
    const std::string name = entry.path().filename();
    if (name.ends_with(suffix)) names.push_back(name.substr(0, name.size() - suffix.size()));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> RecordedFamilies() { return DataFiles("recordings", ".txt"); }

std::vector<Recording> ReadRecordings(const std::string& family) {
  std::vector<Recording> recordings;
  std::ifstream file(DataPath("recordings/" + family + ".txt"));
  for (std::string line; std::getline(file, line);) {
    const Words words = SplitOnAny(line, " \r");
    if (words.empty() || line.front() == '#') continue;
    if (line.front() != ' ') {
      recordings.emplace_back().expression = line;
    } else if (std::ranges::count(words, "=") > 0) {
      AddOp(words, recordings.back());
    } else {
      recordings.back().runs.push_back(ReadRun(words));
    }
  }
  for (Recording& recording : recordings) {
    recording.program = absl::Substitute(
        R"({"base_code":{"magic":"pir","trainable":false,"version":4},"program":{"regions":[)"
        R"({"#":"region_0","blocks":[{"#":"block_0","args":[],"ops":[$0]}]}]}})",
        recording.program);
  }
  return recordings;
}

}  // namespace dimsat::paddle

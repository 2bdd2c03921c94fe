// Reads a Paddle program and infers its shapes.
#include "dimsat/model_io.h"
#include "dimsat/op_rules.h"
#include "inference.h"
#include "mutations.h"

namespace dimsat::fuzz {
namespace {

// The length of the JSON object at the start of `text`. Braces inside strings may fool it.
size_t ObjectLength(std::string_view text) {
  size_t length = 0;
  for (int depth = 0; length < text.size() && (length == 0 || depth > 0); ++length) {
    depth += text[length] == '{' ? 1 : text[length] == '}' ? -1 : 0;
  }
  return length;
}

// Changes a number, a bool or an op, or drops or repeats an item of a list.
std::string ChangeJson(std::string_view original, Random& random) {
  static const std::vector<std::string> ops = OpRules::BuiltInNames(Dialect::kPaddle);
  constexpr std::string_view kDigits = "-0123456789";
  constexpr std::string_view kLeads[] = {R"("D":)", R"("D":)",    R"("%":)", "[",
                                         ",",       R"("#":"1.)", "[",       ","};
  std::string json(original);
  const std::string_view lead = OneOf(kLeads, random);
  const size_t found = json.find(lead, random() % (json.size() + 1));
  if (found == std::string::npos) return "";
  const size_t at = found + lead.size();
  const std::string_view rest = original.substr(at);
  if (lead.ends_with('.')) return json.replace(at, rest.find('"'), OneOf(ops, random));
  if (rest.starts_with("true")) return json.replace(at, 4, "false");
  if (rest.starts_with("false")) return json.replace(at, 5, "true");

  const size_t digits = rest.find_first_not_of(kDigits);
  if (digits > 0 && (lead.size() > 1 || random() % 2 == 0)) {
    return json.replace(at, digits, std::to_string(AwkwardInteger(random)));
  }
  const std::string item(rest.substr(0, rest.starts_with('{') ? ObjectLength(rest) : digits));
  if (item.empty() || lead.size() > 1) return ChangeJson(original, random);
  if (random() % 3 == 0) return json.insert(at, item + ",");
  if (lead == ",") return json.erase(found, item.size() + 1);
  return json.erase(at, item.size() + (rest.substr(item.size()).starts_with(',') ? 1 : 0));
}

}  // namespace
}  // namespace dimsat::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit, unsigned seed) {
  return dimsat::fuzz::Mutate(data, size, limit, seed, dimsat::fuzz::ChangeJson);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto graph = dimsat::ParsePaddle(dimsat::fuzz::TextOf(data, size)); graph.ok()) {
    dimsat::fuzz::InferAndReport(*graph).IgnoreError();
  }
  return 0;
}

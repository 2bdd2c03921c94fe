#include "text/groups.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "dimsat/status_macros.h"

namespace dimsat::internal {
namespace {

// A shorter group is as quick to read again.
constexpr size_t kShortestGroup = 16;

// The value of a kName that stands for a group is this plus the group's index.
constexpr Int kFirstGroup = kSignedName + 1;

bool IsRepeat(const Instruction& step) { return step.op == Op::kName && step.value >= kFirstGroup; }
size_t IndexOfGroup(const Instruction& repeat) {
  return static_cast<size_t>(repeat.value - kFirstGroup);
}

bool MayDivideByZero(std::span<const Instruction> code) {
  return std::ranges::adjacent_find(code, [](const Instruction& divisor, const Instruction& step) {
           return IsDivision(step.op) && (divisor.op != Op::kNumber || divisor.value == 0);
         }) != code.end();
}

uint8_t HashOfStart(std::string_view text) {
  std::array<uint64_t, kShortestGroup / sizeof(uint64_t)> words;
  std::memcpy(words.data(), text.data(), kShortestGroup);
  uint64_t hash = 0;
  for (const uint64_t word : words) hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return static_cast<uint8_t>(hash >> 56);
}

}  // namespace

class Groups::Reader final : public SolverParser {
 public:
  Reader(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
         const TermStore& terms, std::vector<Group>& groups)
      : SolverParser(text, grammar, code, &terms), text_(text), code_(code), groups_(groups) {
    latest_.fill(UINT32_MAX);
  }

 private:
  Type Grouped() override {
    const size_t start = token().offset;
    const std::string_view rest = text_.substr(start);
    if (rest.size() < kShortestGroup) return Parser::Grouped();
    uint32_t& latest = latest_[HashOfStart(rest)];
    if (latest < groups_.size() && rest.starts_with(groups_[latest].text)) {
      Group& group = groups_[latest];
      group.repeats = true;
      SkipTo(start + group.text.size());
      Emit(Op::kName, kFirstGroup + latest);
      return group.is_condition ? Type::kTruth : Type::kNumber;
    }
    const size_t begin = code_.size();
    const Type type = Parser::Grouped();
    const std::string_view text = TextSince(start);
    // The parser must see a constant each time, since it may be an exponent.
    const auto is_name = [](const Instruction& step) { return step.op == Op::kName; };
    if (text.size() >= kShortestGroup &&
        std::ranges::any_of(std::span(code_).subspan(begin), is_name)) {
      latest = static_cast<uint32_t>(groups_.size());
      groups_.push_back({text, static_cast<uint32_t>(code_.size()), type == Type::kTruth});
    }
    return type;
  }

  std::string_view text_;
  std::vector<Instruction>& code_;
  std::vector<Group>& groups_;
  // By how they start, since where a group ends is known only once it has been read.
  std::array<uint32_t, 256> latest_;
};

absl::Status Groups::Parse(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
                           const TermStore& terms) {
  groups_.clear();
  code.clear();
  Reader reader(text, grammar, code, terms, groups_);
  DIMSAT_RETURN_IF_ERROR(reader.Run());
  if (!reader.has_moved_code()) return absl::OkStatus();
  // A repeat may now come before its group.
  groups_.clear();
  return ParseText(text, grammar, code, &terms);
}

// Whether all of `code` is a group, its repeat and a comparison.
bool Groups::ComparesWithItself(std::span<const Instruction> code) const {
  if (code.size() < 3 || code.back().op < Op::kEqual || code.back().op > Op::kGreaterEqual)
    return false;
  const Instruction& second = code[code.size() - 2];
  return IsRepeat(second) && groups_[IndexOfGroup(second)].end == code.size() - 2;
}

void Groups::Lower(TermStore& terms, std::span<const Instruction> code,
                   absl::FunctionRef<Id(std::string_view)> resolve_name,
                   std::vector<Operand>& stack) {
  stack.clear();
  // Three in four of the questions that Halide logs are of this kind, which needs no terms.
  if (ComparesWithItself(code) && !MayDivideByZero(code)) {
    for (const Instruction& step : code) {
      if (step.op == Op::kName && !IsRepeat(step)) resolve_name(step.name);
    }
    const std::array at_zero = {Instruction(), Instruction(), code.back()};
    return LowerOnto(terms, at_zero, resolve_name, stack);
  }
  values_.clear();
  auto done = code.begin();
  const auto lower_until = [&](auto end) {
    while (done != end) {
      const auto repeat = values_.empty() ? end : std::ranges::find_if(done, end, IsRepeat);
      LowerOnto(terms, {done, repeat}, resolve_name, stack);
      done = repeat;
      if (done != end) stack.push_back(values_[groups_[IndexOfGroup(*done++)].value]);
    }
  };
  for (Group& group : groups_) {
    if (!group.repeats) continue;
    lower_until(code.begin() + group.end);
    group.value = static_cast<uint32_t>(values_.size());
    values_.push_back(stack.back());
  }
  lower_until(code.end());
}

}  // namespace dimsat::internal

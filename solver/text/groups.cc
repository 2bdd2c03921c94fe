#include "text/groups.h"

#include <algorithm>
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

bool HasName(std::span<const Instruction> code) {
  return std::ranges::find(code, Op::kName, &Instruction::op) != code.end();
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
  Reader(Groups& owner, std::string_view text, Grammar grammar, std::vector<Instruction>& code,
         const TermStore& terms)
      : SolverParser(text, grammar, code, &terms), owner_(owner), text_(text), code_(code) {}

 private:
  Type Grouped() override {
    const size_t start = token().offset;
    const std::string_view rest = text_.substr(start);
    if (rest.size() < kShortestGroup) return Parser::Grouped();
    std::vector<Group>& groups = owner_.groups_;
    size_t& latest = owner_.latest_[HashOfStart(rest)];
    if (latest >= owner_.first_number_) {
      const size_t index = latest - owner_.first_number_;
      if (Group& group = groups[index]; rest.starts_with(group.text)) {
        group.repeats = true;
        SkipTo(start + group.text.size());
        Emit(Op::kName, kFirstGroup + index);
        return group.is_condition ? Type::kTruth : Type::kNumber;
      }
    }
    const size_t begin = code_.size();
    const Type type = Parser::Grouped();
    const std::string_view text = TextSince(start);
    // The parser must see a constant each time, since it may be an exponent.
    if (text.size() >= kShortestGroup && HasName(std::span(code_).subspan(begin))) {
      groups.push_back({text, static_cast<uint32_t>(code_.size()), type == Type::kTruth});
      latest = owner_.first_number_ + groups.size() - 1;
    }
    return type;
  }

  Groups& owner_;
  std::string_view text_;
  std::vector<Instruction>& code_;
};

void Groups::Forget() {
  first_number_ += groups_.size();
  groups_.clear();
}

absl::Status Groups::Parse(std::string_view text, Grammar grammar, std::vector<Instruction>& code,
                           const TermStore& terms) {
  Forget();
  code.clear();
  Reader reader(*this, text, grammar, code, terms);
  DIMSAT_RETURN_IF_ERROR(reader.Run());
  if (!reader.has_moved_code()) return absl::OkStatus();
  // A repeat may now come before its group.
  Forget();
  return ParseText(text, grammar, code, &terms);
}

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

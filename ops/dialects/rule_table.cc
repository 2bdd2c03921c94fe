#include <algorithm>
#include <iterator>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "dimsat/dialect.h"

namespace dimsat {

class RuleTable::Domain {
 public:
  Domain(std::string_view name, RuleTable (*make)()) : name_(name), make_(make) {}

  std::string_view name() const { return name_; }
  const RuleTable& rules() {
    std::call_once(made_, [this] { rules_.AddDomain(name_, make_()); });
    return rules_;
  }

 private:
  std::string_view name_;
  RuleTable (*make_)();
  std::once_flag made_;
  RuleTable rules_;
};

void RuleTable::Rule::operator()(Op& op) const {
  if (max_operands >= 0 && op.input_count() > max_operands) {
    op.Check(false,
             absl::StrCat("it has at most ", max_operands, " operands, not ", op.input_count()));
  } else {
    function != nullptr ? function(op) : op.Apply(signature);
  }
}

void RuleTable::Add(std::string_view names, const Rule& rule) {
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    const size_t op = name.rfind('.') + 1;
    if (!name.empty())
      entries_.insert({name.substr(op), {name.substr(0, op > 0 ? op - 1 : 0), rule}});
  }
}

void RuleTable::AddDomain(std::string_view domain, const RuleTable& rules) {
  for (const auto& [op, entry] : rules.entries_) entries_.insert({op, {domain, entry.second}});
  for (const std::shared_ptr<Domain>& inner : rules.domains_) AddDomain(domain, inner->rules());
}

void RuleTable::AddDomainOnDemand(std::string_view domain, RuleTable (*make)()) {
  domains_.push_back(std::make_shared<Domain>(domain, make));
}

const RuleTable::Rule* RuleTable::Find(std::string_view domain, std::string_view op) const {
  for (auto [found, end] = entries_.equal_range(op); found != end; ++found) {
    if (found->second.first == domain) return &found->second.second;
  }
  for (const std::shared_ptr<Domain>& later : domains_) {
    if (later->name() != domain) continue;
    if (const Rule* rule = later->rules().Find(domain, op)) return rule;
  }
  return nullptr;
}

std::vector<std::string> RuleTable::Names() const {
  std::vector<std::string> names;
  for (const auto& [op, entry] : entries_) {
    names.emplace_back(entry.first).append(entry.first.empty() ? "" : ".").append(op);
  }
  for (const std::shared_ptr<Domain>& later : domains_)
    std::ranges::copy(later->rules().Names(), std::back_inserter(names));
  std::sort(names.begin(), names.end());
  return names;
}

const RuleTable::Rule* DialectRules::Find(std::string_view domain, std::string_view op) const {
  if (domain == default_domain) domain = "";
  const RuleTable::Rule* own = rules.Find(domain, op);
  if (own != nullptr || !IsInPlace(op)) return own;
  return rules.Find(domain, op.substr(0, op.size() - in_place_suffix.size()));
}

void LikeInput(Op& op) { op.Return(op.Input(0).Like()); }

void PassThrough(Op& op) { op.Return(op.Input(0)); }

}  // namespace dimsat

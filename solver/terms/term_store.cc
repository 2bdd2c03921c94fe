#include "terms/term_store.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace dimsat::internal {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 16;
// Up to this size, walking a term as a tree is quicker than skipping its shared parts.
constexpr uint32_t kSmallTree = 512;

uint32_t HashOf(Kind kind, std::span<const Id> operands, std::span<const Int> coefficients,
                Int constant) {
  uint64_t hash = static_cast<uint64_t>(kind) + 1;
  const auto mix = [&](uint64_t value) {
    hash = (hash + value) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  };
  mix(0);
  mix(static_cast<uint64_t>(constant));
  for (const Id operand : operands) mix(operand);
  for (const Int coefficient : coefficients) mix(static_cast<uint64_t>(coefficient));
  return static_cast<uint32_t>(hash >> 32);
}

void CollectSymbols(const TermStore& terms, Id id, Ids& found) {
  const Term& term = terms[id];
  if (term.kind == Kind::kSymbol) found.push_back(id);
  for (const Id operand : term.operands()) CollectSymbols(terms, operand, found);
}

}  // namespace

TermStore::TermStore() : table_(1024, kNoTerm) {
  Intern(Kind::kOr, {});
  Intern(Kind::kAnd, {});
  Number(0);
  Number(1);
}

Id TermStore::Intern(Kind kind, std::span<const Id> operands, std::span<const Int> coefficients,
                     Int constant) {
  const uint32_t hash = HashOf(kind, operands, coefficients, constant);
  const size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot] != kNoTerm; slot = (slot + 1) & mask) {
    const Term& old = *terms_[table_[slot]];
    if (old.hash == hash && old.kind == kind && old.constant == constant &&
        old.operand_count == operands.size() &&
        std::equal(operands.begin(), operands.end(), old.operand_data, std::equal_to()) &&
        std::equal(coefficients.begin(), coefficients.end(), old.coefficients, std::equal_to())) {
      return old.id;
    }
  }

  if (operands.size() > kMaxSummands) throw LimitExceeded{Fault::kTooManyTerms};
  Term term{.constant = constant,
            .hash = hash,
            .operand_count = static_cast<uint32_t>(operands.size()),
            .size = 1,
            .id = static_cast<Id>(terms_.size()),
            .kind = kind};
  if (kind == Kind::kSymbol) term.symbol_filter = uint64_t{1} << (constant % 64);
  if (kind == Kind::kCall)
    term.symbol_filter = uint64_t{1} << (63 - terms_[operands[0]]->constant % 64);
  term.may_be_undefined =
      (kind == Kind::kDiv || kind == Kind::kRemainder) && !terms_[operands[1]]->is_number();
  term.is_nonlinear = term.may_be_undefined || kind == Kind::kProduct;
  for (const Id id : operands) {
    const Term& operand = *terms_[id];
    term.is_nonlinear |= operand.is_nonlinear;
    term.symbol_filter |= operand.symbol_filter;
    term.may_be_undefined |= operand.may_be_undefined;
    term.depth = std::max<uint16_t>(term.depth, operand.depth + 1);
    term.size += operand.size;
    if (term.size > kMaxTermSize) throw LimitExceeded{Fault::kTooLarge};
  }
  if (term.depth > kMaxTermDepth) throw LimitExceeded{Fault::kTooDeep};

  std::byte* memory = Allocate(sizeof(Term) + coefficients.size_bytes() + operands.size_bytes());
  auto* coefficient_data = reinterpret_cast<Int*>(memory + sizeof(Term));
  auto* operand_data = reinterpret_cast<Id*>(
      std::uninitialized_copy(coefficients.begin(), coefficients.end(), coefficient_data));
  std::uninitialized_copy(operands.begin(), operands.end(), operand_data);
  term.coefficients = coefficient_data;
  term.operand_data = operand_data;
  terms_.push_back(new (memory) Term(term));
  table_[slot] = term.id;
  if (terms_.size() * 2 > table_.size()) Grow();
  return term.id;
}

Id TermStore::Declare(std::string name, Domain domain, Origin origin) {
  const Id id = Intern(Kind::kSymbol, {}, {}, static_cast<Int>(symbols_.size()));
  if (origin != Origin::kAuxiliary) symbol_ids_.emplace(name, id);
  symbols_.push_back({std::move(name), id, domain, origin});
  return id;
}

std::optional<Id> TermStore::FindSymbol(std::string_view name) const {
  const auto found = symbol_ids_.find(absl::string_view(name.data(), name.size()));
  return found == symbol_ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Int> TermStore::FindFunction(std::string_view name) const {
  for (size_t i = 0; i < functions_.size(); ++i) {
    if (functions_[i]->name == name) return i;
  }
  return std::nullopt;
}

Ids TermStore::SymbolsOf(std::span<const Id> roots) const {
  Ids found;
  for (const Id root : roots) {
    if (terms_[root]->size <= kSmallTree || terms_[root]->depth <= 2) {
      CollectSymbols(*this, root, found);
      continue;
    }
    for (const Id part : PartsOf({&root, 1})) {
      if (terms_[part]->kind == Kind::kSymbol) found.push_back(part);
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<Id> TermStore::PartsOf(std::span<const Id> roots) const {
  absl::flat_hash_set<Id> seen(roots.begin(), roots.end());
  std::vector<Id> parts(seen.begin(), seen.end());
  for (size_t i = 0; i < parts.size(); ++i) {
    for (const Id operand : terms_[parts[i]]->operands()) {
      if (seen.insert(operand).second) parts.push_back(operand);
    }
  }
  std::sort(parts.begin(), parts.end());
  return parts;
}

bool TermStore::Contains(Id term, Id part) const {
  if (term <= part) return term == part;
  if ((terms_[part]->symbol_filter & ~terms_[term]->symbol_filter) != 0) return false;
  const std::span<const Id> operands = terms_[term]->operands();
  return std::any_of(operands.begin(), operands.end(),
                     [&](Id operand) { return Contains(operand, part); });
}

void TermStore::Rewind(const Mark& mark) {
  const size_t mask = table_.size() - 1;
  for (; terms_.size() > mark.terms; terms_.pop_back()) {
    size_t slot = terms_.back()->hash & mask;
    while (table_[slot] != terms_.back()->id) slot = (slot + 1) & mask;
    table_[slot] = kNoTerm;
  }
  for (; symbols_.size() > mark.symbols; symbols_.pop_back()) {
    if (symbols_.back().origin != Origin::kAuxiliary) symbol_ids_.erase(symbols_.back().name);
  }
  block_ = mark.block;
  used_ = mark.used;
  ++rewinds_;
}

std::byte* TermStore::Allocate(size_t bytes) {
  bytes = (bytes + alignof(Term) - 1) / alignof(Term) * alignof(Term);
  while (block_ < blocks_.size() && used_ + bytes > blocks_[block_].size) {
    ++block_;
    used_ = 0;
  }
  if (block_ == blocks_.size()) {
    const size_t size = std::max(bytes, kBlockBytes);
    blocks_.push_back({std::make_unique_for_overwrite<std::byte[]>(size), size});
  }
  return blocks_[block_].bytes.get() + std::exchange(used_, used_ + bytes);
}

void TermStore::Grow() {
  table_.assign(table_.size() * 4, kNoTerm);
  const size_t mask = table_.size() - 1;
  for (const Term* term : terms_) {
    size_t slot = term->hash & mask;
    while (table_[slot] != kNoTerm) slot = (slot + 1) & mask;
    table_[slot] = term->id;
  }
}

}  // namespace dimsat::internal

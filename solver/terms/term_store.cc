#include "terms/term_store.h"

#include <algorithm>
#include <bit>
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
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  uint64_t hash = (static_cast<uint64_t>(constant) * kOdd + static_cast<uint64_t>(kind) + 1) * kOdd;
  for (size_t i = 0; i < operands.size(); ++i) {
    const uint64_t coefficient = coefficients.empty() ? 0 : static_cast<uint64_t>(coefficients[i]);
    hash = (std::rotl(hash, 29) + coefficient * kOdd + operands[i]) * kOdd;
  }
  return static_cast<uint32_t>(hash >> 32);
}

uint32_t HashOfName(std::string_view name) {
  uint64_t hash = 0;
  for (const char c : name) hash = (hash + static_cast<unsigned char>(c)) * 0x9E3779B97F4A7C15;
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
  Term& term = Start(kind, constant, hash, coefficients.size_bytes() + operands.size_bytes());
  auto* const coefficient_data = reinterpret_cast<Int*>(&term + 1);
  auto* const operand_data = reinterpret_cast<Id*>(coefficient_data + coefficients.size());
  uint64_t symbol_filter = 0;
  uint32_t size = 1;
  int depth = 0;
  bool may_be_undefined =
      (kind == Kind::kDiv || kind == Kind::kRemainder) && !terms_[operands[1]]->is_number();
  bool is_nonlinear = may_be_undefined || kind == Kind::kProduct;
  if (kind == Kind::kCall) symbol_filter = uint64_t{1} << (63 - terms_[operands[0]]->constant % 64);
  for (size_t i = 0; i < operands.size(); ++i) {
    const Term& operand = *terms_[operand_data[i] = operands[i]];
    if (!coefficients.empty()) coefficient_data[i] = coefficients[i];
    is_nonlinear |= operand.is_nonlinear;
    symbol_filter |= operand.symbol_filter;
    may_be_undefined |= operand.may_be_undefined;
    depth = std::max(depth, operand.depth + 1);
    size += operand.size;
  }
  if (size > kMaxTermSize) throw LimitExceeded{Fault::kTooLarge};
  if (depth > int{kMaxTermDepth}) throw LimitExceeded{Fault::kTooDeep};
  term.operand_data = operand_data;
  term.coefficients = coefficient_data;
  term.symbol_filter = symbol_filter;
  term.operand_count = static_cast<uint32_t>(operands.size());
  term.size = size;
  term.depth = static_cast<uint16_t>(depth);
  term.is_nonlinear = is_nonlinear;
  term.may_be_undefined = may_be_undefined;
  return Enter(term, slot);
}

inline Term& TermStore::Start(Kind kind, Int constant, uint32_t hash, size_t list_bytes) {
  return *new (Allocate(sizeof(Term) + list_bytes)) Term{
      .constant = constant, .hash = hash, .size = 1, .id = static_cast<Id>(size()), .kind = kind};
}

inline Id TermStore::Enter(const Term& term, size_t slot) {
  terms_.push_back(&term);
  table_[slot] = term.id;
  if (terms_.size() * 2 > table_.size()) Grow();
  return term.id;
}

Id TermStore::Declare(std::string name, Domain domain, Origin origin) {
  const size_t index = symbols_.size();
  const uint32_t hash =
      origin == Origin::kAuxiliary ? HashOf(Kind::kSymbol, {}, {}, index) : HashOfName(name);
  const size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  while (table_[slot] != kNoTerm) slot = (slot + 1) & mask;
  Term& term = Start(Kind::kSymbol, index, hash, 0);
  term.symbol_filter = uint64_t{1} << (index % 64);
  const Id id = Enter(term, slot);
  symbols_.push_back({std::move(name), id, domain, origin});
  return id;
}

size_t TermStore::SlotOfSymbol(std::string_view name) const {
  const uint32_t hash = HashOfName(name);
  const size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot] != kNoTerm; slot = (slot + 1) & mask) {
    const Term& term = *terms_[table_[slot]];
    if (term.hash != hash || term.kind != Kind::kSymbol) continue;
    const Symbol& found = symbol(term.id);
    if (found.origin != Origin::kAuxiliary && found.name == name) break;
  }
  return slot;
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
  symbols_.resize(mark.symbols);
  block_ = mark.block;
  used_ = mark.used;
  ++rewinds_;
}

inline std::byte* TermStore::Allocate(size_t bytes) {
  bytes = (bytes + alignof(Term) - 1) / alignof(Term) * alignof(Term);
  if (block_ == blocks_.size() || used_ + bytes > blocks_[block_].size) FindBlock(bytes);
  return blocks_[block_].bytes.get() + std::exchange(used_, used_ + bytes);
}

[[gnu::noinline]] void TermStore::FindBlock(size_t bytes) {
  while (block_ < blocks_.size() && used_ + bytes > blocks_[block_].size) {
    ++block_;
    used_ = 0;
  }
  if (block_ < blocks_.size()) return;
  const size_t size = std::max(bytes, kBlockBytes);
  blocks_.push_back({std::make_unique_for_overwrite<std::byte[]>(size), size});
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

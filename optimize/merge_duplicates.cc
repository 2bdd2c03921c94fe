#include <algorithm>

#include "absl/strings/str_cat.h"
#include "dimsat/dialect.h"
#include "rewrites.h"

namespace dimsat::optimizer {
namespace {

class DuplicateMerger {
 public:
  explicit DuplicateMerger(Workspace& work) : work_(work), has_data_(work.draft().values.size()) {}

  void Visit(DraftRegion& region) {
    for (const ValueId id : region.original->arguments) has_data_[id] = true;
    std::vector<std::string> own_keys;
    std::vector<DraftNode> kept;
    for (DraftNode& node : region.nodes) {
      work_.ResolveOperands(node);
      for (DraftRegion& inner : node.regions) Visit(inner);
      if (IsFromSizes(node)) {
        const auto [first, is_new] = firsts_.try_emplace(KeyOf(node), node.outputs);
        if (!is_new) {
          Merge(node, first->second);
          continue;
        }
        own_keys.push_back(first->first);
      } else {
        for (const ValueId id : node.outputs) {
          if (id != kAbsent) has_data_[id] = true;
        }
      }
      kept.push_back(std::move(node));
    }
    region.nodes = std::move(kept);
    for (const std::string& key : own_keys) firsts_.erase(key);
  }

 private:
  // Quantisers give each user a DequantizeLinear of its own on purpose.
  bool IsFromSizes(const DraftNode& node) const {
    const DialectRules& rules = BuiltInDialect(Dialect::kOnnx);
    const auto has_data = [&](ValueId id) { return id != kAbsent && has_data_[id]; };
    const auto is_tensor = [&](ValueId id) { return id == kAbsent || work_[id].is_tensor(); };
    return Is(node, node.op) && node.regions.empty() && rules.Find("", node.op) != nullptr &&
           rules.contents_from(node.op) != ContentsFrom::kChance &&
           !node.op.ends_with("uantizeLinear") && std::ranges::all_of(node.outputs, is_tensor) &&
           (IsAnyOf(node, "Shape Size") || std::ranges::none_of(node.inputs, has_data));
  }

  static std::string KeyOf(const DraftNode& node) {
    std::string key = Fingerprint(node);
    for (const ValueId id : node.inputs) absl::StrAppend(&key, ",", id);
    return key;
  }

  void Merge(const DraftNode& node, const std::vector<ValueId>& earlier) {
    for (size_t i = 0; i < earlier.size(); ++i) {
      if (earlier[i] != kAbsent) work_.Replace(node.outputs[i], earlier[i]);
    }
    work_.Note(node, "removed", [&] { return work_.NameOf(earlier[0]) + " is computed alike"; });
  }

  Workspace& work_;
  std::vector<bool> has_data_;
  absl::flat_hash_map<std::string, std::vector<ValueId>> firsts_;
};

}  // namespace

void MergeDuplicates(Workspace& work) { DuplicateMerger(work).Visit(work.draft().main); }

}  // namespace dimsat::optimizer

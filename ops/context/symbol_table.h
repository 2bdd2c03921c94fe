// The symbols of one inference, in the order in which they were made.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "dimsat/findings.h"
#include "value/form_map.h"

namespace dimsat::internal {

class SymbolTable {
 public:
  void Add(SymbolInfo info) {
    if (info.origin == Origin::kInput) ++input_count_;
    has_data_ = has_data_ || info.origin == Origin::kData;
    index_.emplace(info.symbol, all_.size());
    all_.push_back(std::move(info));
  }

  size_t size() const { return all_.size(); }
  // They come first.
  size_t input_count() const { return input_count_; }
  bool has_data() const { return has_data_; }
  SymbolInfo& operator[](size_t i) { return all_[i]; }
  const SymbolInfo& operator[](size_t i) const { return all_[i]; }

  // size() for a symbol that is not here.
  size_t IndexOf(const Dim& symbol) const {
    const auto found = index_.find(symbol);
    return found != index_.end() ? found->second : size();
  }

  // Whether `x` is ok() and mentions none but the first `count` symbols.
  bool Within(const Handle& x, size_t count) const {
    if (!x.ok()) return false;
    if (count == size()) return true;
    for (const Dim& symbol : x.Symbols()) {
      if (IndexOf(symbol) >= count) return false;
    }
    return true;
  }
  bool OverInputs(const Handle& x) const { return Within(x, input_count_); }

 private:
  std::vector<SymbolInfo> all_;
  FormMap<Dim, size_t> index_;
  size_t input_count_ = 0;
  bool has_data_ = false;
};

}  // namespace dimsat::internal

// The symbols of one inference, in the order in which they were made.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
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
    if (info.value) by_value_.emplace(info.value->ToString(), all_.size());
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

  size_t IndexOfValue(const Computation& value) const {
    const auto found = by_value_.find(value.ToString());
    return found != by_value_.end() ? found->second : size();
  }

  // Whether `x` is ok() and mentions none but the first `count` symbols and computed ones.
  bool Within(const Handle& x, size_t count) const {
    if (!x.ok()) return false;
    if (count == size()) return true;
    for (const Dim& symbol : x.Symbols()) {
      const size_t index = IndexOf(symbol);
      if (index >= count && (index == size() || !all_[index].value)) return false;
    }
    return true;
  }
  // Whether the input sizes determine it.
  bool OverInputs(const Handle& x) const { return Within(x, input_count_); }
  // The same, without computed symbols, so that the solver knows all about it.
  bool OverInputsAlone(const Handle& x) const {
    const auto is_input = [this](const Dim& symbol) { return IndexOf(symbol) < input_count_; };
    return by_value_.empty() ? OverInputs(x) : x.ok() && std::ranges::all_of(x.Symbols(), is_input);
  }

 private:
  std::vector<SymbolInfo> all_;
  FormMap<Dim, size_t> index_;
  std::map<std::string, size_t> by_value_;
  size_t input_count_ = 0;
  bool has_data_ = false;
};

}  // namespace dimsat::internal

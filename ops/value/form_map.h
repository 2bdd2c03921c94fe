// A map whose key is a Dim or a Predicate that is ok(), by its normal form.
#pragma once

#include <unordered_map>

#include "dimsat/dim.h"

namespace dimsat::internal {

struct ByForm {
  size_t operator()(const Handle& x) const { return x.Hash(); }
  template <typename T>
  bool operator()(const T& a, const T& b) const {
    return a.SameAs(b);
  }
};

template <typename Key, typename T>
using FormMap = std::unordered_map<Key, T, ByForm, ByForm>;

}  // namespace dimsat::internal

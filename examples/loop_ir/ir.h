// A toy compiler's IR. It knows nothing of dimsat.
#pragma once

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace toy {

struct Index {
  // kDiv rounds down, and kMod is its remainder.
  enum Kind : uint8_t { kConstant, kVariable, kCall, kAdd, kSub, kMul, kDiv, kMod };

  Kind kind = kConstant;
  int64_t constant = 0;
  std::string name;  // Of a variable, or of the function called.
  std::vector<Index> operands;
};

inline Index Constant(int64_t value) { return {Index::kConstant, value, "", {}}; }
inline Index Variable(const std::string& name) { return {Index::kVariable, 0, name, {}}; }
inline Index Call(const std::string& name, const Index& x) { return {Index::kCall, 0, name, {x}}; }
inline Index operator+(const Index& a, const Index& b) { return {Index::kAdd, 0, "", {a, b}}; }
inline Index operator-(const Index& a, const Index& b) { return {Index::kSub, 0, "", {a, b}}; }
inline Index operator*(const Index& a, const Index& b) { return {Index::kMul, 0, "", {a, b}}; }
inline Index operator/(const Index& a, const Index& b) { return {Index::kDiv, 0, "", {a, b}}; }
inline Index operator%(const Index& a, const Index& b) { return {Index::kMod, 0, "", {a, b}}; }

struct Load {
  std::string array;
  Index index;
  Index size;
  bool is_checked = true;  // It tests that 0 <= index < size.
};

struct Loop {
  std::string variable;  // Runs from 0 to extent - 1.
  Index extent;
  std::vector<Load> loads;
  std::vector<Loop> inner;
};

inline std::ostream& operator<<(std::ostream& out, const Index& index) {
  const std::vector<Index>& x = index.operands;
  if (index.kind == Index::kConstant) return out << index.constant;
  if (index.kind == Index::kVariable) return out << index.name;
  if (index.kind == Index::kCall) return out << index.name << "(" << x[0] << ")";
  return out << "(" << x[0] << " " << "+-*/%"[index.kind - Index::kAdd] << " " << x[1] << ")";
}

inline void Print(const Loop& loop, const std::string& indent = "") {
  std::cout << indent << "for " << loop.variable << " < " << loop.extent << "\n";
  for (const Load& load : loop.loads) {
    std::cout << indent << "  " << load.array << "[" << load.index << "]"
              << (load.is_checked ? " checked\n" : "\n");
  }
  for (const Loop& inner : loop.inner) Print(inner, indent + "  ");
}

}  // namespace toy

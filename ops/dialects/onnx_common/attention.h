// Queries, keys and values, as the attention ops of all domains lay them out.
#pragma once

#include <string_view>

#include "dimsat/op.h"

namespace dimsat::onnx {

struct Heads {
  Dim batch;
  Dim count;
  Dim length;
  Dim size;

  Shape Split() const { return {batch, count, length, size}; }
  Shape Merged() const { return {batch, length, count * size}; }
};

struct Attention {
  Heads query;
  Heads key;
  Heads value;

  Heads Result() const { return {query.batch, query.count, query.length, value.size}; }
  Shape Scores() const { return {query.batch, query.count, query.length, key.length}; }
};

Dim HeadSize(Op& op, const Dim& hidden, const Dim& count);
// Operand `i` is [batch, count, length, size], or [batch, length, count * size] with the count in
// an attribute.
Heads HeadsOf(Op& op, int i, std::string_view count_attribute);
void RequireTokens(Op& op, const Heads& heads);

Attention Attend(Op& op, const Heads& query, const Heads& key, const Heads& value);
// Operands 0, 1 and 2.
Attention AttendSeparate(Op& op, std::string_view query_count, std::string_view key_count);
// Puts the cached keys and values, operands `past` and `past + 1`, before the new ones. A buffer
// that past and present share already has room for them.
void PrependCache(Op& op, Attention& attention, int past, bool shared = false);

// Operand `table` and the next hold cosines and sines: rows that operand `positions` picks, or else
// one row for each token.
void Rotate(Op& op, int positions, int table);

}  // namespace dimsat::onnx

// Sums, products and symbols. Every algorithm works on these itself, so little is left to describe.
#include <z3++.h>

#include "terms/kind_info.h"

namespace dimsat::internal {

constinit const KindInfo kSumKind = {.kind = Kind::kSum, .op = Operator::kAdd, .name = "sum"};

constinit const KindInfo kSymbolKind = {
    .kind = Kind::kSymbol, .op = Operator::kName, .name = "symbol"};

constinit const KindInfo kProductKind = {
    .kind = Kind::kProduct,
    .op = Operator::kMultiply,
    .name = "product",
    .arity = kAnyArity,
    .length = 0,
    .make =
        [](TermStore& terms, std::span<const Id> operands) {
          Polynomial product = Polynomial::Number(1);
          for (const Id factor : operands)
            product = Multiply(terms, product, Expand(terms, factor));
          return Intern(terms, product);
        },
    .evaluate =
        [](std::span<const Int> operands) {
          Int product = 1;
          for (const Int factor : operands) product = SaturatingProduct(product, factor);
          return OrOverflowed(product);
        },
    .encode = [](const std::vector<z3::expr>& x, std::span<const ValueSet>) { return x[0] * x[1]; },
};

}  // namespace dimsat::internal

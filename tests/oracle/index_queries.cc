#include "oracle/index_queries.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace dimsat::oracle {
namespace {

using Texts = std::vector<std::string>;

std::string Volume(const Texts& extents, size_t first = 0) {
  if (first == extents.size()) return "1";
  const auto begin = extents.begin() + static_cast<ptrdiff_t>(first);
  return absl::StrCat("(", absl::StrJoin(begin, extents.end(), " * "), ")");
}

std::string Flatten(const Texts& indices, const Texts& extents) {
  std::string flat = indices[0];
  for (size_t i = 1; i < indices.size(); ++i) {
    flat = absl::StrCat("(", flat, " * ", extents[i], " + ", indices[i], ")");
  }
  return flat;
}

// Either by one division for each axis, or by one after the other.
Texts Unflatten(const std::string& flat, const Texts& extents, bool stepwise) {
  Texts indices(extents.size());
  std::string rest = flat;
  for (size_t i = extents.size(); i-- > 0; absl::StrAppend(&rest, " // ", extents[i])) {
    const std::string high = stepwise ? rest : absl::StrCat(flat, " // ", Volume(extents, i + 1));
    indices[i] = absl::StrCat("(", high, " % ", extents[i], ")");
  }
  return indices;
}

Texts Permuted(const Texts& texts, const std::vector<size_t>& order, bool inverse = false) {
  Texts result(texts.size());
  for (size_t i = 0; i < order.size(); ++i) {
    result[inverse ? order[i] : i] = texts[inverse ? i : order[i]];
  }
  return result;
}

}  // namespace

std::string IndexQueries::Extent(IndexQuery& query, const std::string& name) {
  if (Below(4) == 0) return Texts{"2", "3", "4", "16"}[Below(4)];
  query.variables.push_back({name, 1});
  const Texts forms = {"#", "#", "#", "#", "(2 * #)", "(# + 2)", "((# + 1) // 2)"};
  return absl::StrReplaceAll(forms[Below(forms.size())], {{"#", name}});
}

void IndexQueries::AboutLayouts(IndexQuery& query) {
  Texts extents(2 + Below(4));
  for (size_t i = 0; i < extents.size(); ++i) extents[i] = Extent(query, absl::StrCat("n", i));
  const auto indices = [&](const char* prefix) {
    Texts names;
    for (const std::string& extent : extents) {
      names.push_back(absl::StrCat(prefix, names.size()));
      query.variables.push_back({names.back(), 0, extent});
    }
    return names;
  };
  const auto offset = [&](const char* name) {
    query.variables.push_back({name, 0, Volume(extents)});
    return std::string(name);
  };
  std::vector<size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[Below(i + 1)]);
  const bool stepwise = Below(2) == 0;
  const Texts turned = Permuted(extents, order);
  const auto transposed = [&](const std::string& flat) {
    return Flatten(Permuted(Unflatten(flat, extents, stepwise), order), turned);
  };
  const size_t axis = Below(extents.size());
  switch (Below(9)) {
    case 0:
      query.claim = absl::StrCat(Flatten(indices("i"), extents), " < ", Volume(extents));
      break;
    case 1:
      query.assumptions.push_back(Volume(extents) + " <= 2147483648");
      query.claim = Flatten(indices("i"), extents) + " <= 2147483647";
      break;
    case 2: {
      const Texts digits = indices("i");
      query.claim =
          Unflatten(Flatten(digits, extents), extents, stepwise)[axis] + " == " + digits[axis];
      break;
    }
    case 3:
      query.claim = Flatten(Unflatten(offset("x"), extents, stepwise), extents) + " == x";
      break;
    case 4:
      query.assumptions.push_back(Flatten(indices("i"), extents) + " == ");
      query.assumptions.back() += Flatten(indices("j"), extents);
      query.claim = absl::StrCat("i", axis, " == j", axis);
      break;
    case 5:
      query.assumptions.emplace_back("i0 < j0");
      query.claim = Flatten(indices("i"), extents) + " < ";
      query.claim += Flatten(indices("j"), extents);
      break;
    case 6:
      query.claim = absl::StrCat(transposed(offset("x")), " < ", Volume(extents));
      break;
    case 7: {
      const Texts back =
          Permuted(Unflatten(transposed(offset("x")), turned, stepwise), order, true);
      query.claim = Flatten(back, extents) + " == x";
      break;
    }
    default:
      query.assumptions.emplace_back("x != y");
      query.claim = transposed(offset("x")) + " != ";
      query.claim += transposed(offset("y"));
  }
}

void IndexQueries::AboutTiles(IndexQuery& query) {
  // The ends of i and j, an assumption, and a claim.
  static const std::vector<Texts> kFamilies = {
      {"ceildiv(N, T)", "T", "True", "i * T + j < N + T - 1"},
      {"ceildiv(N, T)", "min(T, N - i * T)", "True", "i * T + j < N"},
      {"ceildiv(N, T)", "T", "True", "min(T, N - i * T) >= 1"},
      {"N // T", "T", "True", "i * T + j < N"},
      {"N // T + 1", "T", "i * T + j < N", "(i * T + j) // T == i"},
      {"N", "T", "True", "i // T < ceildiv(N, T)"},
      {"N", "T", "N % T == 0", "i // T < N // T"},
      {"N", "T", "N % T == 0", "i // (N // T) < T"},
      {"N", "T", "N % T == 0", "i // (N // T) == i * T // N"},
      {"T", "T", "True", "(i + 1) * N // T - i * N // T >= N // T"},
      {"T", "T", "True", "(i + 1) * N // T - i * N // T <= ceildiv(N, T)"},
      {"T", "T", "i <= j", "i * N // T <= j * N // T"},
      {"T", "T", "True", "i * (N // T) + min(i, N % T) <= N"},
      {"N", "M", "True", "i * M // T >= i * (M // T)"},
      {"N", "M", "True", "((i + j) % N - j) % N == i"},
      {"N", "N", "i != j", "(i + M) % N != (j + M) % N"},
      {"N", "i + 1", "True", "i * (i + 1) // 2 + j < N * (N + 1) // 2"},
      {"N", "M", "True", "(N + (T - N % T) % T) * M // T == ceildiv(N, T) * M"},
      {"N * M", "T", "True", "i // (T * M) * T + i % (T * M) % min(N - i // (T * M) * T, T) < N"},
      {"N * M", "T", "True", "i % (T * M) // min(N - i // (T * M) * T, T) < M"},
      {"(N - M) // T + 1", "M", "True", "i * T + j < N"},
      {"N", "M", "True", "(i * T * M + j) // M // T == i"},
      {"N", "T", "True", "i % (M * T) // T == i // T % M"},
      {"N", "M", "True", "i * (i + 1) * (i + 2) % 6 == 0"},
      {"N", "M", "i * i == j * j", "i == j"},
  };
  const Texts& family = kFamilies[Below(kFamilies.size())];
  const std::string length = Extent(query, "n");
  const std::string other = Extent(query, "m");
  const std::string tile = Extent(query, "t");
  const auto fill = [&](const std::string& text) {
    return text == "True" ? text
                          : absl::StrReplaceAll(text, {{"N", length}, {"M", other}, {"T", tile}});
  };
  query.variables.push_back({"i", 0, fill(family[0])});
  query.variables.push_back({"j", 0, fill(family[1])});
  query.assumptions.push_back(fill(family[2]));
  query.claim = fill(family[3]);
}

void IndexQueries::Alter(IndexQuery& query) {
  query.altered = true;
  IndexQuery::Variable& variable = query.variables[Below(query.variables.size())];
  if (Below(3) == 0 && !variable.end.empty()) {
    variable.end += " + 1";
    return;
  }
  if (Below(3) == 0) {
    if (--variable.low < 0) query.signed_names.push_back(variable.name);
    return;
  }
  std::vector<size_t> places;
  for (size_t at = 0; (at = query.claim.find(' ', at + 1)) != std::string::npos;) {
    if (std::string_view("+*/%<=!").find(query.claim[at + 1]) != std::string_view::npos) {
      places.push_back(at);
    }
  }
  const Texts changes = {" + 1", " - 1", " * 2", " + " + variable.name};
  const size_t place = places[Below(places.size())];
  query.claim.insert(place, changes[Below(changes.size())]);
}

IndexQuery IndexQueries::Next() {
  IndexQuery query;
  if (Below(2) == 0) {
    AboutLayouts(query);
  } else {
    AboutTiles(query);
  }
  if (Below(3) == 0) Alter(query);
  Texts ranges;
  for (const auto& [name, low, end] : query.variables) {
    ranges.push_back(absl::StrCat(low, " <= ", name, end.empty() ? "" : " < ", end));
  }
  query.assumptions.insert(query.assumptions.begin(), ranges.begin(), ranges.end());
  return query;
}

Values IndexQueries::Draw(const IndexQuery& query) {
  Values values;
  for (const auto& [name, low, end] : query.variables) {
    const auto stop = end.empty() ? low + (Below(4) == 0 ? 40 : 4) : Evaluate(Parse(end), values);
    const auto count = static_cast<size_t>(std::max<__int128>(stop.value_or(0) - low, 1));
    values[name] = low + static_cast<int64_t>(Below(3) == 0 ? count - 1 : Below(count));
  }
  return values;
}

}  // namespace dimsat::oracle

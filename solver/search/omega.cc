// Removes one variable at a time. An equation is solved for a variable, by Euclid's algorithm if no
// coefficient is 1 or -1. Otherwise each lower bound on the variable is paired with each upper one,
// which gives the real shadow: where a rational value fits between them. If the shadow has no
// solution, there is none. If it has one, but no integer fits there, the dark shadow is tried,
// which leaves room for one, and last the few planes between the two shadows.
//
//   2*x - y >= 0,  y - 5 >= 0,  5 - 2*x >= 0
//
// The last row is divided by 2 and rounded, to 2 - x >= 0. With the first it gives 4 - y >= 0 in
// the shadow, and that contradicts the second, although x = 2.5 and y = 5 would do.
#include "search/omega.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace dimsat::internal {

std::span<int64_t> LinearSystem::Append(const Head& head) {
  heads_.push_back(head);
  cells_.resize(cells_.size() + width_);
  return row(size() - 1);
}

void LinearSystem::Append(const LinearSystem& other, size_t row) {
  heads_.push_back(other.head(row));
  cells_.insert(cells_.end(), other.row(row).begin(), other.row(row).end());
}

void LinearSystem::Remove(size_t row) {
  const size_t last = size() - 1;
  if (row != last) {
    heads_[row] = heads_[last];
    std::copy_n(this->row(last).begin(), width_, this->row(row).begin());
  }
  heads_.pop_back();
  cells_.resize(last * width_);
}

namespace {

constexpr size_t kMaxRows = 600;

int64_t Cell(Int value) {
  if (Magnitude(value) > INT64_MAX / 2) throw LimitExceeded{Fault::kOverflow};
  return static_cast<int64_t>(value);
}

// The row's value without the column `skipped`.
Int ValueOfRest(const LinearSystem& system, size_t row, size_t skipped,
                std::span<const Int> solution) {
  Int value = system.head(row).constant;
  const std::span<const int64_t> cells = system.row(row);
  for (size_t column = 0; column < cells.size(); ++column) {
    if (cells[column] != 0 && column != skipped)
      value = Plus(value, Times(cells[column], solution[column]));
  }
  return value;
}

class Omega {
 public:
  Omega(std::span<Int> solution, int64_t& steps, Interruption& interruption)
      : solution_(solution), steps_(steps), interruption_(interruption) {}

  Feasibility Solve(LinearSystem system) {
    Spend(system.size() + 1);
    if (const std::optional<Causes> conflict = Tidy(system)) return {false, *conflict};
    if (system.size() == 0) {
      std::fill(solution_.begin(), solution_.end(), 0);
      return {true};
    }
    for (size_t row = 0; row < system.size(); ++row) {
      if (system.head(row).is_equation) return SolveEquation(std::move(system), row);
    }
    return Eliminate(system);
  }

 private:
  void Spend(size_t rows) {
    interruption_.Poll();
    steps_ -= static_cast<int64_t>(rows * (1 + solution_.size() / 16));
    if (steps_ < 0 || rows > kMaxRows) throw OutOfSteps{};
  }

  // Reduces each row by its content, and keeps the strongest of parallel rows.
  static std::optional<Causes> Tidy(LinearSystem& system) {
    // Of the hashes, and so the same for a row and its negation. Spend has limited the rows.
    std::array<uint32_t, kMaxRows> squares;
    for (size_t row = 0; row < system.size();) {
      LinearSystem::Head& head = system.head(row);
      bool redundant = false;
      if (head.hash == 0) {
        const int64_t content = Reduce(system.row(row));
        if (content == 0 ? head.constant < 0 || (head.is_equation && head.constant != 0)
                         : head.is_equation && !Divides(content, head.constant)) {
          return head.causes;
        }
        redundant = content == 0;
        if (content > 1) head.constant = FloorQuotient(head.constant, content);
        head.hash = HashOfRow(system.row(row));
      }
      const uint32_t square = head.hash * head.hash;
      for (size_t other = 0; other < row && !redundant && !head.is_equation; ++other) {
        if (squares[other] != square) continue;
        LinearSystem::Head& earlier = system.head(other);
        if (earlier.is_equation) continue;
        if (earlier.hash == head.hash && IsMultiple(system.row(row), system.row(other), 1)) {
          redundant = true;
          if (std::pair(head.constant, head.causes) < std::pair(earlier.constant, earlier.causes)) {
            earlier = head;
          }
        } else if (IsMultiple(system.row(row), system.row(other), -1)) {
          const Int slack = head.constant + earlier.constant;
          if (slack < 0) return head.causes | earlier.causes;
          if (slack == 0) {
            earlier.causes |= head.causes;
            earlier.is_equation = redundant = true;
          }
        }
      }
      if (redundant) {
        system.Remove(row);
      } else {
        squares[row++] = square;
      }
    }
    return std::nullopt;
  }

  static uint32_t HashOfRow(std::span<const int64_t> cells) {
    uint32_t hash = 0;
    for (const int64_t cell : cells) hash = hash * 0x9E3779B1 + static_cast<uint32_t>(cell);
    return hash;
  }

  static int64_t Reduce(std::span<int64_t> cells) {
    int64_t content = 0;
    for (const int64_t cell : cells) {
      if (cell == 1 || cell == -1) return 1;
    }
    for (const int64_t cell : cells) {
      if (cell != 0) content = std::gcd(content, cell);
    }
    if (content > 1) {
      for (int64_t& cell : cells) cell /= content;
    }
    return content;
  }

  static bool IsMultiple(std::span<const int64_t> a, std::span<const int64_t> b, int64_t sign) {
    return std::equal(a.begin(), a.end(), b.begin(),
                      [&](int64_t x, int64_t y) { return x == sign * y; });
  }

  // Substitutes for the variable with the least coefficient. If that is not 1 or -1, the change of
  // variable is one step of Euclid's algorithm on the equation.
  Feasibility SolveEquation(LinearSystem system, size_t equation) {
    const std::span<const int64_t> cells = system.row(equation);
    size_t pivot = cells.size();
    for (size_t column = 0; column < cells.size(); ++column) {
      if (cells[column] != 0 &&
          (pivot == cells.size() || std::abs(cells[column]) < std::abs(cells[pivot]))) {
        pivot = column;
      }
    }
    const int64_t leading = cells[pivot];
    const bool is_unit = std::abs(leading) == 1;
    const Causes causes = is_unit ? system.head(equation).causes : 0;
    // x[pivot] becomes x[pivot] - shift(x), and for a unit just -shift(x).
    LinearSystem shift(system.width());
    const std::span<int64_t> quotients =
        shift.Append({FloorQuotient(system.head(equation).constant, leading)});
    for (size_t column = 0; column < cells.size(); ++column) {
      if (column != pivot || is_unit)
        quotients[column] = Cell(FloorQuotient(cells[column], leading));
    }
    for (size_t row = 0; row < system.size(); ++row) {
      const std::span<int64_t> target = system.row(row);
      const Int weight = target[pivot];
      if (weight == 0) continue;
      for (size_t column = 0; column < target.size(); ++column) {
        target[column] = Cell(target[column] - weight * quotients[column]);
      }
      LinearSystem::Head& head = system.head(row);
      head.constant = Plus(head.constant, Times(-weight, shift.head(0).constant));
      head.causes |= causes;
      head.hash = 0;
    }
    const Feasibility result = Solve(std::move(system));
    if (result.feasible) {
      solution_[pivot] =
          Plus(is_unit ? 0 : solution_[pivot], -ValueOfRest(shift, 0, pivot, solution_));
    }
    return result;
  }

  // Prefers a column whose elimination is exact, and then one that adds the fewest rows, which
  // it also counts.
  static std::pair<size_t, int64_t> ChooseColumn(const LinearSystem& system) {
    size_t best = 0;
    std::pair<bool, int64_t> least = {true, INT64_MAX};
    for (size_t column = 0; column < system.width(); ++column) {
      int64_t lower = 0;
      int64_t upper = 0;
      int64_t greatest = 0;
      int64_t smallest = 0;
      for (size_t row = 0; row < system.size(); ++row) {
        const int64_t cell = system.row(row)[column];
        lower += cell > 0 ? 1 : 0;
        upper += cell < 0 ? 1 : 0;
        greatest = std::max(greatest, cell);
        smallest = std::min(smallest, cell);
      }
      if (lower + upper == 0) continue;
      const std::pair cost(greatest > 1 && smallest < -1, lower * upper - lower - upper);
      if (cost < least) {
        least = cost;
        best = column;
      }
    }
    return {best, least.second};
  }

  // The real shadow holds wherever a rational value fits between the bounds; the dark one only
  // where an integer surely does.
  LinearSystem Shadow(const LinearSystem& system, size_t column, bool dark) {
    absl::InlinedVector<size_t, 16> lower;
    absl::InlinedVector<size_t, 16> upper;
    for (size_t row = 0; row < system.size(); ++row) {
      if (system.row(row)[column] != 0)
        (system.row(row)[column] > 0 ? lower : upper).push_back(row);
    }
    Spend(lower.size() * upper.size());
    LinearSystem shadow(system.width(), system.size() + lower.size() * upper.size());
    for (size_t row = 0; row < system.size(); ++row) {
      if (system.row(row)[column] == 0) shadow.Append(system, row);
    }
    for (const size_t low : lower) {
      for (const size_t high : upper) {
        const std::span<const int64_t> low_cells = system.row(low);
        const std::span<const int64_t> high_cells = system.row(high);
        const int64_t a = low_cells[column];
        const int64_t b = -high_cells[column];
        const Int constant =
            Plus(Times(b, system.head(low).constant), Times(a, system.head(high).constant));
        const std::span<int64_t> cells =
            shadow.Append({dark ? Plus(constant, -Times(a - 1, b - 1)) : constant,
                           system.head(low).causes | system.head(high).causes, false});
        for (size_t i = 0; i < cells.size(); ++i) {
          cells[i] = Cell(Int{b} * low_cells[i] + Int{a} * high_cells[i]);
        }
      }
    }
    return shadow;
  }

  // Gives `column` a value that suits the others', if there is one.
  bool Extend(const LinearSystem& system, size_t column) {
    Int low = -kIntLimit;
    Int high = kIntLimit;
    for (size_t row = 0; row < system.size(); ++row) {
      const int64_t cell = system.row(row)[column];
      if (cell == 0) continue;
      const Int rest = ValueOfRest(system, row, column, solution_);
      if (cell > 0) low = std::max(low, CeilQuotient(-rest, cell));
      if (cell < 0) high = std::min(high, FloorQuotient(rest, -cell));
    }
    if (low <= high) solution_[column] = std::clamp<Int>(0, low, high);
    return low <= high;
  }

  Feasibility Eliminate(const LinearSystem& system) {
    constexpr int64_t kModestGrowth = 12;
    const auto [column, growth] = ChooseColumn(system);
    const auto enumerate = [&](const Band& band) {
      Feasibility result = Enumerate(system, band.row, band.width);
      result.causes |= band.causes;
      return result;
    };
    if (growth > kModestGrowth) {
      if (const std::optional<Band> band = NarrowestBand(system, column)) return enumerate(*band);
    }
    const Feasibility real = Solve(Shadow(system, column, /*dark=*/false));
    if (!real.feasible || Extend(system, column)) return real;
    if (const std::optional<Band> band = NarrowestBand(system, column)) return enumerate(*band);
    const Feasibility dark = Solve(Shadow(system, column, /*dark=*/true));
    if (dark.feasible && Extend(system, column)) return dark;
    Feasibility result = Splinter(system, column);
    result.causes |= dark.causes;
    return result;
  }

  // A solution outside the dark shadow lies close to one of the bounds on either side.
  Feasibility Splinter(const LinearSystem& system, size_t column) {
    Causes causes = 0;
    Int greatest[2] = {1, 1};
    Int total[2] = {0, 0};
    for (size_t row = 0; row < system.size(); ++row) {
      const int64_t cell = system.row(row)[column];
      if (cell == 0) continue;
      causes |= system.head(row).causes;
      greatest[cell > 0 ? 0 : 1] = std::max(greatest[cell > 0 ? 0 : 1], Magnitude(cell));
      total[cell > 0 ? 0 : 1] += Magnitude(cell) - 1;
    }
    const size_t side = total[0] <= total[1] ? 0 : 1;
    const Int opposite = greatest[1 - side];
    for (size_t row = 0; row < system.size(); ++row) {
      const Int cell = side == 0 ? system.row(row)[column] : -system.row(row)[column];
      if (cell <= 0) continue;
      const Int last = FloorQuotient(Times(cell, opposite) - cell - opposite, opposite);
      const Feasibility result = Enumerate(system, row, last);
      if (result.feasible) return result;
      causes |= result.causes;
    }
    return {false, causes};
  }

  // Tries each value of `row` from 0 to `last`.
  Feasibility Enumerate(const LinearSystem& system, size_t row, Int last) {
    Causes causes = 0;
    for (Int value = 0; value <= last; ++value) {
      LinearSystem slice = system;
      slice.head(row).constant -= value;
      slice.head(row).is_equation = true;
      const Feasibility result = Solve(std::move(slice));
      if (result.feasible) return result;
      causes |= result.causes;
    }
    return {false, causes};
  }

  // Two opposite rows that leave few values, as those that define a remainder do.
  struct Band {
    size_t row;
    Int width;
    Causes causes;
  };

  static std::optional<Band> NarrowestBand(const LinearSystem& system, size_t column) {
    constexpr Int kWidest = 8;
    std::optional<Band> narrowest;
    for (size_t row = 0; row < system.size(); ++row) {
      for (size_t other = 0; other < row && system.row(row)[column] != 0; ++other) {
        const Int width = system.head(row).constant + system.head(other).constant;
        if (width < (narrowest ? narrowest->width : kWidest) &&
            IsMultiple(system.row(row), system.row(other), -1)) {
          narrowest = {row, width, system.head(row).causes | system.head(other).causes};
        }
      }
    }
    return narrowest;
  }

  std::span<Int> solution_;
  int64_t& steps_;
  Interruption& interruption_;
};

}  // namespace

Feasibility SolveOverIntegers(LinearSystem system, std::span<Int> solution, int64_t& steps,
                              Interruption& interruption) {
  return Omega(solution, steps, interruption).Solve(std::move(system));
}

}  // namespace dimsat::internal

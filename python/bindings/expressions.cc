#include "absl/hash/hash.h"
#include "bindings.h"
#include "dimsat/solver.h"
#include "nanobind/stl/map.h"
#include "nanobind/stl/optional.h"
#include "nanobind/stl/pair.h"
#include "nanobind/stl/string.h"
#include "nanobind/stl/vector.h"

namespace dimsat::python {
namespace {

using Arithmetic = Dim (*)(const Dim&, const Dim&);
using Comparison = Predicate (*)(const Dim&, const Dim&);
using Connective = Predicate (*)(const Predicate&, const Predicate&);

template <typename Operand, typename Result>
auto Forward(Result (*apply)(const Operand&, const Operand&)) {
  return [apply](const Operand& a, const Operand& b) { return Checked(apply(a, b)); };
}

// Defines __NAME__ and its reflected twin __rNAME__.
template <typename T>
void DefineOperator(nb::class_<T>& type, const std::string& name, T (*apply)(const T&, const T&)) {
  type.def(("__" + name + "__").c_str(), Forward(apply), nb::is_operator());
  type.def(("__r" + name + "__").c_str(),
           [apply](const T& a, const T& b) { return Checked(apply(b, a)); }, nb::is_operator());
}

template <typename T>
void DefineCommonMethods(nb::class_<T>& type) {
  type.def("__repr__", &T::ToString)
      .def("__copy__", [](const T& self) { return self; })
      .def("__deepcopy__", [](const T& self, nb::handle) { return self; })
      .def("same_as", &T::SameAs)
      .def("portable", &T::ToPortableString)
      .def_prop_ro("symbols", [](const T& self) { return self.Symbols(); })
      .def("evaluate", [](const T& self,
                          const Binding& sizes) { return Unwrap(Solver::Evaluate(self, sizes)); })
      .def("substitute", [](const T& self, const std::map<std::string, Dim>& values) {
        std::vector<Replacement> replacements;
        for (const Dim& symbol : self.Symbols()) {
          const auto found = values.find(*symbol.AsSymbol());
          if (found != values.end()) replacements.push_back({symbol, found->second});
        }
        return Checked(Substitute(self, replacements));
      });
}

// Only a constant has a truth value. That is enough for `==` on equal keys of a dict.
bool TruthOf(const Predicate& predicate) {
  if (predicate.IsTrue() || predicate.IsFalse()) return predicate.IsTrue();
  throw nb::type_error(("'" + predicate.ToString() +
                        "' is symbolic, and neither true nor false: ask Solver.prove, and write "
                        "&, |, ~, dimsat.min and dimsat.max for and, or, not, min and max")
                           .c_str());
}

Dim Power(const Dim& base, int64_t exponent) {
  if (exponent < 0) throw Error("the exponent of a dimension must be at least 0");
  if (exponent == 0) return 1;
  const Dim root = Power(base, exponent / 2);
  return Checked(root * root * (exponent % 2 == 1 ? base : 1));
}

Dim PowerOfTwo(int64_t count) {
  if (count < 0 || count > 62) throw Error("a dimension is shifted by a constant from 0 to 62");
  return int64_t{1} << count;
}

nb::int_ HashOf(const Dim& dim) {
  const std::optional<int64_t> constant = dim.AsConstant();
  return constant ? nb::int_(nb::hash(nb::int_(*constant)))
                  : nb::int_(absl::Hash<size_t>()(dim.Hash()));
}

int64_t IntegerOf(const Dim& dim) {
  if (const std::optional<int64_t> constant = dim.AsConstant()) return *constant;
  throw nb::type_error(("'" + dim.ToString() + "' is not a constant").c_str());
}

void BindDim(nb::class_<Dim>& dim) {
  dim.def(nb::init_implicit<int64_t>());
  DefineCommonMethods(dim);
  DefineOperator<Dim>(dim, "add", &operator+);
  DefineOperator<Dim>(dim, "sub", &operator-);
  DefineOperator<Dim>(dim, "mul", &operator*);
  DefineOperator<Dim>(dim, "floordiv", &FloorDiv);
  DefineOperator<Dim>(dim, "mod", &Mod);
  DefineOperator<Dim>(dim, "truediv", [](const Dim&, const Dim&) -> Dim {
    throw nb::type_error("dimensions are integers: write a // b or dimsat.ceildiv(a, b)");
  });
  const std::pair<const char*, Comparison> comparisons[] = {
      {"__eq__", &operator== },
       {"__ne__", &operator!= },
        {"__lt__", &operator<},
         {"__le__", &operator<= }, {"__gt__", &operator> }, {"__ge__", &operator>= } };
  for (const auto& [name, compare] : comparisons)
    dim.def(name, Forward(compare), nb::is_operator());
  dim.def("__pow__", &Power, nb::is_operator())
      .def(
          "__lshift__",
          [](const Dim& self, int64_t count) { return Checked(self * PowerOfTwo(count)); },
          nb::is_operator())
      .def(
          "__rshift__",
          [](const Dim& self, int64_t count) { return Checked(FloorDiv(self, PowerOfTwo(count))); },
          nb::is_operator())
      .def("__neg__", [](const Dim& self) { return Checked(-self); })
      .def("__pos__", [](const Dim& self) { return self; })
      .def("__abs__", [](const Dim& self) { return Checked(Abs(self)); })
      .def("__bool__", [](const Dim& self) { return TruthOf(self != 0); })
      .def("__int__", &IntegerOf)
      .def("__hash__", &HashOf)
      .def_prop_ro("constant", &Dim::AsConstant)
      .def("to_paddle", &ToPaddleString);
}

void BindPredicate(nb::class_<Predicate>& predicate) {
  predicate.def(nb::init_implicit<bool>());
  DefineCommonMethods(predicate);
  DefineOperator<Predicate>(predicate, "and", Connective{&operator&&});
  DefineOperator<Predicate>(predicate, "or", Connective{&operator||});
  predicate.def("__invert__", [](const Predicate& self) { return Checked(!self); })
      .def("__bool__", &TruthOf);
}

void DefineFold(nb::module_& module, const char* name, Arithmetic apply) {
  module.def(name, [apply](Dim result, const nb::args& rest) {
    for (const nb::handle operand : rest) {
      Dim dim;
      if (!nb::try_cast(operand, dim)) throw nb::type_error("expected a Dim or an int");
      result = apply(result, dim);
    }
    return Checked(result);
  });
}

}  // namespace

void BindExpressions(nb::module_& module) {
  nb::class_<Dim> dim(module, "Dim");
  nb::class_<Predicate> predicate(module, "Predicate");
  BindDim(dim);
  BindPredicate(predicate);
  DefineFold(module, "min", &Min);
  DefineFold(module, "max", &Max);
  DefineFold(module, "broadcast", &Broadcast);
  module.def("ceildiv", Forward(&CeilDiv))
      .def("truncdiv", Forward(&TruncDiv))
      .def("implies", Forward(&Implies))
      .def("broadcastable", Forward(&Broadcastable))
      .def("scale32", [](const Dim& x,
                         double factor) { return Checked(Scale32(x, static_cast<float>(factor))); })
      .def("select", [](const Predicate& condition, const Dim& a, const Dim& b) {
        return Checked(Select(condition, a, b));
      });
}

}  // namespace dimsat::python

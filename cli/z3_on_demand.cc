// Stands in for the functions of Z3 that the solver calls, and loads the library at the first call.
// Most runs make none. A function that is missing here only makes the linker load Z3 at start-up.
#ifdef DIMSAT_Z3_SONAME

#include <dlfcn.h>
#include <z3++.h>

#include <string>
#include <tuple>

#include "console.h"

namespace dimsat::cli::z3_on_demand {

template <typename Function>
struct Signature;
template <typename R, typename... Parameters>
struct Signature<R(Parameters...)> {
  using Result = R;
  template <size_t kPlace>
  using Parameter = std::tuple_element_t<kPlace, std::tuple<Parameters...>>;
};

// The solver takes the exception for a search that gave up.
void* Find(const char* name) {
  static void* const library = [] {
    void* const handle = dlopen(DIMSAT_Z3_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) PrintWarning(std::string("going on without Z3: ") + dlerror());
    return handle;
  }();
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) throw z3::exception(name);
  return function;
}

#define DIMSAT_PARAMETER(name, place) Signature<decltype(name)>::Parameter<place> x##place
#define DIMSAT_PARAMETERS_0(name)
#define DIMSAT_PARAMETERS_1(name) DIMSAT_PARAMETER(name, 0)
#define DIMSAT_PARAMETERS_2(name) DIMSAT_PARAMETERS_1(name), DIMSAT_PARAMETER(name, 1)
#define DIMSAT_PARAMETERS_3(name) DIMSAT_PARAMETERS_2(name), DIMSAT_PARAMETER(name, 2)
#define DIMSAT_PARAMETERS_4(name) DIMSAT_PARAMETERS_3(name), DIMSAT_PARAMETER(name, 3)
#define DIMSAT_PARAMETERS_5(name) DIMSAT_PARAMETERS_4(name), DIMSAT_PARAMETER(name, 4)
#define DIMSAT_ARGUMENTS_0
#define DIMSAT_ARGUMENTS_1 x0
#define DIMSAT_ARGUMENTS_2 x0, x1
#define DIMSAT_ARGUMENTS_3 x0, x1, x2
#define DIMSAT_ARGUMENTS_4 x0, x1, x2, x3
#define DIMSAT_ARGUMENTS_5 x0, x1, x2, x3, x4

#define DIMSAT_FORWARD(name, arity)                                                        \
  extern "C" Signature<decltype(::name)>::Result name(DIMSAT_PARAMETERS_##arity(::name)) { \
    static auto* const real = reinterpret_cast<decltype(::name)*>(Find(#name));            \
    return real(DIMSAT_ARGUMENTS_##arity);                                                 \
  }

DIMSAT_FORWARD(Z3_ast_vector_dec_ref, 2)
DIMSAT_FORWARD(Z3_ast_vector_get, 3)
DIMSAT_FORWARD(Z3_ast_vector_inc_ref, 2)
DIMSAT_FORWARD(Z3_ast_vector_push, 3)
DIMSAT_FORWARD(Z3_ast_vector_size, 2)
DIMSAT_FORWARD(Z3_dec_ref, 2)
DIMSAT_FORWARD(Z3_del_config, 1)
DIMSAT_FORWARD(Z3_del_context, 1)
DIMSAT_FORWARD(Z3_get_ast_kind, 2)
DIMSAT_FORWARD(Z3_get_error_code, 1)
DIMSAT_FORWARD(Z3_get_error_msg, 2)
DIMSAT_FORWARD(Z3_get_numeral_string, 2)
DIMSAT_FORWARD(Z3_get_sort, 2)
DIMSAT_FORWARD(Z3_get_sort_kind, 2)
DIMSAT_FORWARD(Z3_inc_ref, 2)
DIMSAT_FORWARD(Z3_mk_add, 3)
DIMSAT_FORWARD(Z3_mk_and, 3)
DIMSAT_FORWARD(Z3_mk_app, 4)
DIMSAT_FORWARD(Z3_mk_ast_vector, 1)
DIMSAT_FORWARD(Z3_mk_bvmul, 3)
DIMSAT_FORWARD(Z3_mk_bvneg, 2)
DIMSAT_FORWARD(Z3_mk_bvsdiv, 3)
DIMSAT_FORWARD(Z3_mk_bvsge, 3)
DIMSAT_FORWARD(Z3_mk_bvsgt, 3)
DIMSAT_FORWARD(Z3_mk_bvsle, 3)
DIMSAT_FORWARD(Z3_mk_bvsub, 3)
DIMSAT_FORWARD(Z3_mk_config, 0)
DIMSAT_FORWARD(Z3_mk_const, 3)
DIMSAT_FORWARD(Z3_mk_context_rc, 1)
DIMSAT_FORWARD(Z3_mk_distinct, 3)
DIMSAT_FORWARD(Z3_mk_div, 3)
DIMSAT_FORWARD(Z3_mk_eq, 3)
DIMSAT_FORWARD(Z3_mk_false, 1)
DIMSAT_FORWARD(Z3_mk_fpa_div, 4)
DIMSAT_FORWARD(Z3_mk_fpa_geq, 3)
DIMSAT_FORWARD(Z3_mk_fpa_gt, 3)
DIMSAT_FORWARD(Z3_mk_fpa_leq, 3)
DIMSAT_FORWARD(Z3_mk_fpa_mul, 4)
DIMSAT_FORWARD(Z3_mk_fpa_neg, 2)
DIMSAT_FORWARD(Z3_mk_fpa_rna, 1)
DIMSAT_FORWARD(Z3_mk_fpa_rne, 1)
DIMSAT_FORWARD(Z3_mk_fpa_rtn, 1)
DIMSAT_FORWARD(Z3_mk_fpa_rtp, 1)
DIMSAT_FORWARD(Z3_mk_fpa_rtz, 1)
DIMSAT_FORWARD(Z3_mk_fpa_sub, 4)
DIMSAT_FORWARD(Z3_mk_func_decl, 5)
DIMSAT_FORWARD(Z3_mk_ge, 3)
DIMSAT_FORWARD(Z3_mk_gt, 3)
DIMSAT_FORWARD(Z3_mk_int, 3)
DIMSAT_FORWARD(Z3_mk_int_sort, 1)
DIMSAT_FORWARD(Z3_mk_ite, 4)
DIMSAT_FORWARD(Z3_mk_le, 3)
DIMSAT_FORWARD(Z3_mk_mul, 3)
DIMSAT_FORWARD(Z3_mk_numeral, 3)
DIMSAT_FORWARD(Z3_mk_or, 3)
DIMSAT_FORWARD(Z3_mk_params, 1)
DIMSAT_FORWARD(Z3_mk_simple_solver, 1)
DIMSAT_FORWARD(Z3_mk_string_symbol, 2)
DIMSAT_FORWARD(Z3_mk_sub, 3)
DIMSAT_FORWARD(Z3_mk_true, 1)
DIMSAT_FORWARD(Z3_mk_unary_minus, 2)
DIMSAT_FORWARD(Z3_model_dec_ref, 2)
DIMSAT_FORWARD(Z3_model_eval, 5)
DIMSAT_FORWARD(Z3_model_inc_ref, 2)
DIMSAT_FORWARD(Z3_params_dec_ref, 2)
DIMSAT_FORWARD(Z3_params_inc_ref, 2)
DIMSAT_FORWARD(Z3_params_set_bool, 4)
DIMSAT_FORWARD(Z3_params_set_uint, 4)
DIMSAT_FORWARD(Z3_set_ast_print_mode, 2)
DIMSAT_FORWARD(Z3_set_error_handler, 2)
DIMSAT_FORWARD(Z3_solver_assert, 3)
DIMSAT_FORWARD(Z3_solver_check, 2)
DIMSAT_FORWARD(Z3_solver_dec_ref, 2)
DIMSAT_FORWARD(Z3_solver_get_model, 2)
DIMSAT_FORWARD(Z3_solver_inc_ref, 2)
DIMSAT_FORWARD(Z3_solver_interrupt, 2)
DIMSAT_FORWARD(Z3_solver_set_params, 3)

}  // namespace dimsat::cli::z3_on_demand

#endif

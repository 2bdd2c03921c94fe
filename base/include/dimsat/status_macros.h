// Early returns for functions that give an absl::Status or absl::StatusOr.
#pragma once

#include <utility>

#include "absl/status/status.h"

#define DIMSAT_RETURN_IF_ERROR(expression)                                \
  do {                                                                    \
    if (absl::Status dimsat_status = (expression); !dimsat_status.ok()) { \
      return dimsat_status;                                               \
    }                                                                     \
  } while (false)

// DIMSAT_ASSIGN_OR_RETURN(const Dim n, solver.ParseDim(text));
#define DIMSAT_ASSIGN_OR_RETURN(target, ...) \
  DIMSAT_ASSIGN_OR_RETURN_AS(DIMSAT_JOIN(dimsat_result_, __LINE__), target, __VA_ARGS__)

#define DIMSAT_ASSIGN_OR_RETURN_AS(result, target, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)

#define DIMSAT_JOIN(a, b) DIMSAT_JOIN_EXPANDED(a, b)
#define DIMSAT_JOIN_EXPANDED(a, b) a##b

// Reads a Paddle program and infers its shapes.
#include "dimsat/model_io.h"
#include "inference.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (const auto graph = dimsat::ParsePaddle(dimsat::fuzz::TextOf(data, size)); graph.ok()) {
    dimsat::fuzz::InferAndReport(*graph).IgnoreError();
  }
  return 0;
}

// Reads an ONNX model, infers its shapes, and writes it back.
#include "dimsat/model_io.h"
#include "inference.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fuzz = dimsat::fuzz;
  const auto graph = dimsat::ParseOnnx(std::string(fuzz::TextOf(data, size)));
  if (!graph.ok()) return 0;
  const auto inference = fuzz::InferAndReport(*graph);
  if (!inference.ok()) return 0;
  if (const auto annotated = dimsat::SerializeAnnotated(*graph, *inference); annotated.ok()) {
    const absl::Status reread = dimsat::ParseOnnx(*annotated).status();
    fuzz::Expect(reread.ok(), "the annotated model can be read, but " + reread.ToString());
  }
  return 0;
}

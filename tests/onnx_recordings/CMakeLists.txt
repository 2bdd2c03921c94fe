dimsat_test(onnx_recordings SOURCES *.cc LIBRARIES dimsat::ops absl::strings absl::str_format)

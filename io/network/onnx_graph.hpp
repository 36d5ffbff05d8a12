#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber::io {

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

/// A file of a network, run by ONNX Runtime on the CPU. Several threads may run it at once.
class OnnxGraph {
 public:
  /// Throws InputError if the runtime or the file cannot be loaded.
  OnnxGraph(std::filesystem::path file, int threads);

  /// Throws InputError unless the graph takes these inputs, and has outputs of these names and shapes.
  [[nodiscard]] std::vector<Tensor> run(
      const std::vector<std::pair<const char*, const Tensor*>>& inputs,
      const std::vector<std::pair<const char*, std::vector<std::int64_t>>>& outputs) const;

 private:
  void check(void* status) const;

  std::filesystem::path file_;
  std::shared_ptr<void> environment_;
  std::shared_ptr<void> session_;
};

}  // namespace limber::io

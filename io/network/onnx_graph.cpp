// The runtime is loaded when it is first needed, so limber is built without its header, and any build can use
// it.

#include "io/network/onnx_graph.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <functional>
#include <limber/error.hpp>
#include <numeric>

namespace limber::io {
namespace {

constexpr std::string_view network_remedy =
    "Make the folder with scripts/network, or with `limber-network DIR` after "
    "`pip install 'limber[network]'`.";

/// Places in `OrtApi`, the table of functions in onnxruntime_c_api.h, which releases only add to.
enum class Ort : std::uint8_t {
  get_error_message = 2,
  create_env = 3,
  create_session = 7,
  run = 9,
  create_session_options = 10,
  set_intra_op_num_threads = 24,
  create_tensor_with_data = 49,
  create_cpu_memory_info = 69,
  release_env = 92,
  release_status = 93,
  release_memory_info = 94,
  release_session = 95,
  release_value = 96,
  release_session_options = 100,
};

using OrtTable = void* const*;

OrtTable load_onnx_runtime() {
  constexpr std::uint32_t version = 20;
  // Its releases report to their makers unless this is set before they start.
  setenv("ORT_DISABLE_TELEMETRY", "1", 0);
  const char* const named = std::getenv("LIMBER_ONNXRUNTIME");
  void* const library = dlopen(named != nullptr ? named : "libonnxruntime.so.1", RTLD_LAZY);
  void* const entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) {
    throw InputError(
        fmt::format("a network needs ONNX Runtime, which cannot be loaded ({}). Run scripts/network or "
                    "`pip install 'limber[network]'`, or name its library in LIMBER_ONNXRUNTIME.",
                    dlerror()));
  }
  const OrtTable base = reinterpret_cast<OrtTable (*)()>(entry)();
  const OrtTable table = reinterpret_cast<OrtTable (*)(std::uint32_t)>(base[0])(version);
  if (table == nullptr) {
    throw InputError(fmt::format("this ONNX Runtime is too old. Install 1.{} or later.", version));
  }
  return table;
}

/// Most functions return a status, which is null if all went well.
template <typename Return = void*, typename... Arguments>
Return call_ort(Ort function, Arguments... arguments) {
  static const OrtTable table = load_onnx_runtime();
  return reinterpret_cast<Return (*)(Arguments...)>(table[static_cast<int>(function)])(arguments...);
}

std::shared_ptr<void> released_by(Ort release, void* object) {
  return {object, [release](void* owned) { call_ort<void>(release, owned); }};
}

}  // namespace

OnnxGraph::OnnxGraph(std::filesystem::path file, int threads) : file_(std::move(file)) {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(file_, unreadable)) {
    throw InputError(fmt::format("{}: there is no such file. {}", file_.string(), network_remedy));
  }
  constexpr int log_only_fatal = 4;
  void* made = nullptr;
  check(call_ort(Ort::create_env, log_only_fatal, "limber", &made));
  environment_ = released_by(Ort::release_env, made);
  check(call_ort(Ort::create_session_options, &made));
  const auto options = released_by(Ort::release_session_options, made);
  check(call_ort(Ort::set_intra_op_num_threads, options.get(), std::max(threads, 1)));
  check(call_ort(Ort::create_session, environment_.get(), file_.c_str(), options.get(), &made));
  session_ = released_by(Ort::release_session, made);
}

void OnnxGraph::check(void* status) const {
  if (status != nullptr) {
    const auto owned = released_by(Ort::release_status, status);
    const std::string_view cause = call_ort<const char*>(Ort::get_error_message, status);
    throw InputError(fmt::format("{}: is damaged, or is not a network that limber can use ({}). {}",
                                 file_.string(), cause.substr(0, cause.find('\n')), network_remedy));
  }
}

std::vector<Tensor> OnnxGraph::run(
    const std::vector<std::pair<const char*, const Tensor*>>& inputs,
    const std::vector<std::pair<const char*, std::vector<std::int64_t>>>& outputs) const {
  constexpr int device_allocator = 0;
  constexpr int default_memory = 0;
  constexpr int of_floats = 1;
  void* made = nullptr;
  check(call_ort(Ort::create_cpu_memory_info, device_allocator, default_memory, &made));
  std::vector<std::shared_ptr<void>> owned{released_by(Ort::release_memory_info, made)};
  std::vector<const char*> names;
  std::vector<void*> values;
  const auto lend = [&](const char* name, const Tensor& tensor) {
    check(call_ort(Ort::create_tensor_with_data, owned.front().get(), tensor.values.data(),
                   sizeof(float) * tensor.values.size(), tensor.shape.data(), tensor.shape.size(), of_floats,
                   &made));
    owned.push_back(released_by(Ort::release_value, made));
    names.push_back(name);
    values.push_back(made);
  };
  for (const auto& [name, tensor] : inputs) {
    lend(name, *tensor);
  }
  // The runtime fills these, and refuses a graph whose outputs have other shapes.
  std::vector<Tensor> results;
  results.reserve(outputs.size());
  for (const auto& [name, shape] : outputs) {
    results.push_back({shape, std::vector<float>(std::reduce(shape.begin(), shape.end(), std::int64_t{1},
                                                             std::multiplies()))});
    lend(name, results.back());
  }
  check(call_ort(Ort::run, session_.get(), static_cast<void*>(nullptr), names.data(), values.data(),
                 inputs.size(), names.data() + inputs.size(), outputs.size(), values.data() + inputs.size()));
  return results;
}

}  // namespace limber::io

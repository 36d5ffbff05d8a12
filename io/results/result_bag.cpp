#include "io/results/result_bag.hpp"

namespace limber::io {

ResultBag::ResultBag(const std::filesystem::path& file, std::string world)
    : file_(file),
      writer_([this](std::string_view bytes) { file_.write(bytes); }, "limber " LIMBER_VERSION),
      messages_(std::move(world)) {}

void ResultBag::add(const Scene& scene, const SceneFrame& frame) {
  messages_.send(scene, frame,
                 [&](const std::string& topic, std::string_view /*type*/, std::uint64_t time_ns,
                     const auto& message) { writer_.add(topic, time_ns, message()); });
}

void ResultBag::close() {
  writer_.finish();
  file_.close();
}

}  // namespace limber::io

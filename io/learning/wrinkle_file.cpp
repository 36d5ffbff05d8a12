#include "io/learning/wrinkle_file.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "io/folders/single_file.hpp"
#include "io/learning/examples.hpp"
#include "io/results/summary_json.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr int wrinkle_format_version = 1;
constexpr std::size_t most_wrinkle_mib = 256;

std::vector<Mesh> example_meshes(const std::filesystem::path& source) {
  std::vector<Mesh> meshes;
  std::ranges::transform(read_examples(source), std::back_inserter(meshes), &ShapeExample::mesh);
  return meshes;
}

Json poses_as_json(const std::vector<Mesh>& poses) {
  Json json{{"triangles", poses.front().triangles}};
  for (const Mesh& pose : poses) {
    const auto numbers = pose.vertices.reshaped();
    json["poses"].push_back(std::vector<double>(numbers.begin(), numbers.end()));
  }
  return json;
}

std::vector<Mesh> poses_in(const Json& json) {
  std::vector<Mesh> poses;
  for (const std::vector<double>& numbers : json.at("poses").get<std::vector<std::vector<double>>>()) {
    // A surface has about two triangles for each vertex. One with none is refused, and takes no memory.
    const bool is_surface =
        json.at("triangles").size() <= numbers.size() && poses.size() <= shapes::Wrinkles::most_examples;
    poses.push_back({Points::Map(numbers.data(), 3, std::ssize(numbers) / 3),
                     {},
                     is_surface ? json.at("triangles") : Json::array(),
                     {}});
  }
  return poses;
}

[[noreturn]] void reject_wrinkles(const std::filesystem::path& file, const std::exception& error) {
  recordings::reject(
      file, fmt::format("holds no wrinkles ({}). Make it with `limber learn --coarse`.", error.what()));
}

bool is_wrinkle_file(const std::filesystem::path& file) {
  try {
    static_cast<void>(read_wrinkles(file));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::size_t learn_wrinkles(const std::filesystem::path& coarse, const std::filesystem::path& fine,
                           const std::filesystem::path& out, bool overwrite) {
  check_out(out, overwrite, is_wrinkle_file);
  const std::vector<Mesh> coarse_poses = example_meshes(coarse);
  const std::vector<Mesh> fine_poses = example_meshes(fine);
  try {
    static_cast<void>(shapes::Wrinkles(coarse_poses, fine_poses));
  } catch (const InputError& error) {
    recordings::reject(fine, fmt::format("does not go with {}: {}.", coarse.string(), error.what()));
  }
  const std::string text = Json{{"format_version", wrinkle_format_version},
                                {"coarse", poses_as_json(coarse_poses)},
                                {"fine", poses_as_json(fine_poses)}}
                               .dump();
  if (text.size() > most_wrinkle_mib << 20U) {
    recordings::reject(
        fine, fmt::format("makes a file over the limit of {} MiB. Give fewer meshes.", most_wrinkle_mib));
  }
  publish_file(out, [&](const std::filesystem::path& draft) { recordings::write_bytes(draft, text); });
  return fine_poses.size();
}

shapes::Wrinkles read_wrinkles(const std::filesystem::path& file) try {
  const Json json = Json::parse(recordings::read_text(file, most_wrinkle_mib));
  recordings::require_known_version(file, json.at("format_version"), wrinkle_format_version);
  try {
    return {poses_in(json.at("coarse")), poses_in(json.at("fine"))};
  } catch (const InputError& error) {
    reject_wrinkles(file, error);
  }
} catch (const Json::exception& error) {
  reject_wrinkles(file, error);
}

}  // namespace limber::io

#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace limber::recordings {

/// The keys of a calibration in YAML, JSON or OpenCV's XML, wherever in it they stand. A name is in lower
/// case and has no "_", "-" or blank. Every failure is an InputError.
class CameraKeys {
 public:
  using Names = std::initializer_list<std::string_view>;
  using Section = std::vector<std::string>;

  struct Key {
    Section section;  ///< "Camera.fx" is "fx" in the section "camera".
    std::string name;
    std::string as_written;
    YAML::Node value;
    bool is_used = false;
  };

  CameraKeys(std::filesystem::path file, const std::string& text);

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] std::vector<Key>& all() { return keys_; }

  /// Leaves the keys of the camera in one section, and those that are of no other camera.
  void keep_camera(const Section& own, const std::vector<Section>& cameras);

  /// The value under the first of `names` that is there, or a null node. It counts as used.
  [[nodiscard]] YAML::Node find(Names names);
  [[nodiscard]] std::optional<double> number(Names names);
  /// A list of numbers or of rows, by itself or under `data`. Empty for anything else.
  [[nodiscard]] std::vector<double> matrix(const YAML::Node& node) const;

 private:
  void add(const YAML::Node& map, const Section& section);
  [[nodiscard]] double number_of(const YAML::Node& node) const;

  std::filesystem::path file_;
  std::vector<Key> keys_;
};

}  // namespace limber::recordings

#pragma once

#include <filesystem>
#include <limber/shapes/mesh.hpp>
#include <string>
#include <vector>

namespace limber::io {

/// Three components against time, or fewer.
struct Curves {
  std::vector<double> times_s;
  std::vector<Eigen::VectorXd> values;

  void add(double time_s, const Eigen::VectorXd& value) {
    times_s.push_back(time_s);
    values.push_back(value);
  }
};

/// One page of HTML with no scripts. All text that it is given stays text.
class StaticPage {
 public:
  explicit StaticPage(std::string_view title);

  void add_heading(std::string_view text);
  void add_paragraph(std::string_view text);
  void add_table(const std::vector<std::vector<std::string>>& rows);  ///< The header first.

  /// The model as lines, and what was observed as dots.
  void add_plot(std::string_view title, const Curves& model, const Curves& observed = {});

  /// The poses side by side at one scale, seen from a little above.
  void add_poses(const Mesh& shape, const std::vector<std::pair<double, Points>>& poses,
                 const Eigen::Vector3d& gravity);

  void write(const std::filesystem::path& file) const;

  [[nodiscard]] static bool is_one(const std::filesystem::path& file);

 private:
  std::string html_;
};

}  // namespace limber::io

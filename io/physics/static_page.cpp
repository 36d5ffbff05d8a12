#include "io/physics/static_page.hpp"

#include <fmt/format.h>

#include <Eigen/Geometry>
#include <fstream>

#include "shapes/mesh/geometry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

constexpr std::string_view opening = R"(<!doctype html><meta name="generator" content="limber">)";
constexpr std::string_view style = R"(<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><style>
body { max-width: 1400px; margin: 0 auto; padding: 24px; background: #0d1117; color: #e6ebf2;
       font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere; }
p, th { color: #93a0b4; }
table { border-collapse: collapse; }
th, td { padding: 4px 24px 4px 0; border-bottom: 1px solid #283140; text-align: left; }
svg { max-width: 100%; margin: 0 8px 8px 0; border-radius: 8px; background: #161c26; }
path { fill: none; stroke-linecap: round; stroke-linejoin: round; }
text { fill: #93a0b4; font-size: 12px; }
</style>)";
constexpr std::array<std::string_view, 3> axis_colours{"#f0abfc", "#2dd4bf", "#fbbf24"};

std::string as_html(std::string_view text) {
  return recordings::replaced(recordings::replaced(recordings::replaced(text, "&", "&amp;"), "<", "&lt;"),
                              ">", "&gt;");
}

/// A round step that cuts a range into about five.
double tick_step(double range) {
  const double power = std::pow(10, std::floor(std::log10(range / 4)));
  const double share = range / 4 / power;
  return power * (share < 1.5 ? 1 : share < 3.5 ? 2 : share < 7.5 ? 5 : 10);
}

/// From data to a plot's pixels.
struct Axes {
  [[nodiscard]] Eigen::Array2d pixel(double time_s, double value) const {
    const Eigen::Array2d share = (Eigen::Array2d(time_s, value) - box.min().array()) / box.sizes().array();
    return {56 + 370 * share[0], 206 - 174 * share[1]};
  }

  [[nodiscard]] std::string grid() const {
    std::string svg;
    for (int axis = 0; axis < 2; ++axis) {
      const double step = tick_step(box.sizes()[axis]);
      for (auto count = std::llround(std::ceil(box.min()[axis] / step));
           static_cast<double>(count) * step <= box.max()[axis]; ++count) {
        const double tick = static_cast<double>(count) * step;
        const double at = pixel(tick, tick)[axis];
        svg +=
            axis == 0
                ? fmt::format(R"(<text x="{:.0f}" y="224" text-anchor="middle">{:.5g} s</text>)", at, tick)
                : fmt::format(
                      R"(<path d="M56 {0:.0f}H426" stroke="#283140"/><text x="50" y="{0:.0f}" dy="4" text-anchor="end">{1:.4g}</text>)",
                      at, tick);
      }
    }
    return svg;
  }

  [[nodiscard]] std::string drawn(const Curves& curves, bool as_dots) const {
    const std::size_t stride = 1 + curves.times_s.size() / (as_dots ? 130 : 600);
    std::string svg;
    for (Eigen::Index part = 0; !curves.values.empty() && part < curves.values.front().size(); ++part) {
      svg +=
          fmt::format(R"(<path stroke="{}" stroke-width="{}" d=")", axis_colours.at(part), as_dots ? 3 : 1.3);
      for (std::size_t i = 0; i < curves.times_s.size(); i += stride) {
        const Eigen::Array2d at = pixel(curves.times_s[i], curves.values[i][part]);
        svg += fmt::format("{}{:.1f} {:.1f}{}", as_dots || i == 0 ? 'M' : 'L', at[0], at[1],
                           as_dots ? "h0" : "");
      }
      svg += "\"/>";
    }
    return svg;
  }

  Eigen::AlignedBox2d box;
};

}  // namespace

StaticPage::StaticPage(std::string_view title)
    : html_(fmt::format("{0}{1}<title>{2}</title>\n<h1>{2}</h1>\n", opening, style, as_html(title))) {}

void StaticPage::add_heading(std::string_view text) {
  html_ += fmt::format("<h2>{}</h2>\n", as_html(text));
}

void StaticPage::add_paragraph(std::string_view text) {
  html_ += fmt::format("<p>{}</p>\n", as_html(text));
}

void StaticPage::add_table(const std::vector<std::vector<std::string>>& rows) {
  html_ += "<table>\n";
  for (const std::vector<std::string>& row : rows) {
    html_ += "<tr>";
    for (const std::string& cell : row) {
      html_ += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", as_html(cell));
    }
    html_ += "</tr>\n";
  }
  html_ += "</table>\n";
}

void StaticPage::add_plot(std::string_view title, const Curves& model, const Curves& observed) {
  Axes axes;
  for (const Curves* const curves : {&model, &observed}) {
    for (std::size_t i = 0; i < curves->times_s.size(); ++i) {
      axes.box.extend(Eigen::Vector2d(curves->times_s[i], curves->values[i].minCoeff()));
      axes.box.extend(Eigen::Vector2d(curves->times_s[i], curves->values[i].maxCoeff()));
    }
  }
  if (axes.box.isEmpty()) {
    return;
  }
  axes.box.max().array() += 1e-6 + 1e-6 * axes.box.max().array().abs();  // A constant has a range too.
  html_ += fmt::format(R"(<svg width="440" viewBox="0 0 440 236"><text x="12" y="18">{})", as_html(title));
  for (int part = 0; part < 3 && !model.values.empty() && model.values.front().size() == 3; ++part) {
    html_ += fmt::format(R"(<tspan dx="8" fill="{}">{}</tspan>)", axis_colours.at(part), "xyz"[part]);
  }
  html_ +=
      fmt::format("</text>{}{}{}</svg>\n", axes.grid(), axes.drawn(observed, true), axes.drawn(model, false));
}

void StaticPage::add_poses(const Mesh& shape, const std::vector<std::pair<double, Points>>& poses,
                           const Eigen::Vector3d& gravity) {
  const Eigen::Vector3d down = gravity.isZero() ? Eigen::Vector3d::UnitY() : gravity.normalized();
  const Eigen::Vector3d widest = shapes::principal_axes(poses.front().second).col(0);
  const Eigen::Vector3d level =
      widest.cross(down).norm() > 0.1 ? down.cross(widest).cross(down).normalized() : down.unitOrthogonal();
  const Eigen::Vector3d right = Eigen::AngleAxisd(0.4, down) * level;
  Eigen::Matrix<double, 2, 3> view;
  view << right.transpose(), (Eigen::AngleAxisd(0.4, right) * down).transpose();
  Eigen::AlignedBox2d box;
  for (const auto& [time_s, vertices] : poses) {
    for (const auto& vertex : vertices.colwise()) {
      box.extend(Eigen::Vector2d(view * vertex));
    }
  }
  const std::vector<Segment> links = shapes::links_of(shape);
  for (const auto& [time_s, vertices] : poses) {
    const Eigen::Matrix2Xd pixels =
        ((view.lazyProduct(vertices).colwise() - box.center()) * 186 / (box.sizes().maxCoeff() + 1e-12))
            .array() +
        108;
    html_ += fmt::format(
        R"(<svg width="214" viewBox="0 0 216 216"><text x="12" y="18">{:.3g} s</text><path stroke="{}" stroke-width="{}" d=")",
        time_s, axis_colours[1], shape.triangles.empty() ? 2.5 : 0.4);
    for (const auto& [a, b] : links) {
      html_ +=
          fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", pixels(0, a), pixels(1, a), pixels(0, b), pixels(1, b));
    }
    html_ += "\"/></svg>\n";
  }
}

void StaticPage::write(const std::filesystem::path& file) const {
  recordings::write_bytes(file, html_);
}

bool StaticPage::is_one(const std::filesystem::path& file) {
  std::string start(opening.size(), ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == opening;
}

}  // namespace limber::io

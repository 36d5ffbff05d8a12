#include "trackers/initialisation/cloth_growth.hpp"

#include <map>

#include "shapes/dense.hpp"
#include "shapes/mesh/sheet.hpp"
#include "trackers/initialisation/surface.hpp"
#include "vision/depth/smooth_depth.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr std::size_t fewest_triangles = 4;  // Of a piece that can be followed by itself.

/// The object's pixels that lie clear of the model, in the frame's region.
cv::Mat1b spare_pixels(const View& view) {
  constexpr int slack_px = 3;
  const cv::Rect& region = view.frame().region;
  const cv::Mat1b covered = vision::widened(view.rendering().element(region) >= 0, slack_px);
  cv::Mat1b spare = (view.frame().object(region) >= vision::Observation::likely) & ~covered;
  cv::morphologyEx(spare, spare, cv::MORPH_OPEN, cv::Mat());
  return spare;
}

/// The share of the model's vertices that could be what is spare: they are in the image, and not seen there.
double share_astray(const View& view) {
  Mean astray;
  for (const auto& vertex : view.mesh().vertices.colwise()) {
    astray.add(static_cast<double>(
        view.frame().bounds().contains(vision::nearest_pixel(view.frame().camera.project(vertex))) &&
        view.visibility_of(vertex) != Visibility::seen));
  }
  return astray.value();
}

/// Adds triangles to the border of a surface one by one, from sites on the depth (Hilton et al. 1996).
class AdvancingFront {
 public:
  AdvancingFront(const View& view, const cv::Mat1b& spare, double spacing_m)
      : view_(&view),
        depth_(view.frame(), view.frame().object >= vision::Observation::likely),
        spacing_m_(spacing_m),
        triangles_(view.mesh().triangles) {
    for (const auto& vertex : view.mesh().vertices.colwise()) {
      const Vector2d pixel = view.frame().camera.project(vertex);
      const bool is_seen = view.visibility_of(vertex) == Visibility::seen &&
                           std::abs(depth_.at(pixel, 3) - vertex.z()) < view.depth_margin_m(vertex.z());
      sites_.push_back({vertex, pixel, is_seen});
    }
    for (const Triangle& triangle : triangles_) {
      enter(triangle);
    }
    add_sites(spare);
    advance();
    for (int seed = static_cast<int>(view.pixels().cols()); seed < std::ssize(sites_); ++seed) {
      start_at(seed);
    }
  }

  /// In the camera's frame, without the sites that no triangle has taken.
  [[nodiscard]] Mesh mesh() const {
    Mesh all;
    all.vertices.resize(3, std::ssize(sites_));
    for (int index = 0; const Site& site : sites_) {
      all.vertices.col(index++) = site.point;
    }
    all.triangles = triangles_;
    std::vector<int> kept;
    for (const std::vector<int>& piece : shapes::pieces_of(triangles_)) {
      if (piece.size() >= fewest_triangles || piece.front() < std::ssize(view_->mesh().triangles)) {
        kept.insert(kept.end(), piece.begin(), piece.end());
      }
    }
    return shapes::with_triangles(all, kept);
  }

 private:
  struct Site {
    Vector3d point;
    Vector2d pixel;
    bool is_seen = true;
    int open_sides = 0;  ///< Those at it that have only one triangle.
    bool is_used = false;
  };

  static constexpr int closed = -1;

  static Segment side_of(int one, int other) { return {std::min(one, other), std::max(one, other)}; }

  [[nodiscard]] double turn(int from, int to, int site) const {
    const Vector2d along = sites_[to].pixel - sites_[from].pixel;
    const Vector2d across = sites_[site].pixel - sites_[from].pixel;
    return along.x() * across.y() - along.y() * across.x();
  }

  [[nodiscard]] double distance_m(int one, int other) const {
    return (sites_[one].point - sites_[other].point).norm();
  }

  void enter(const Triangle& triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const Segment side = side_of(triangle[corner], triangle[(corner + 1) % 3]);
      const auto [entry, is_new] = wings_.emplace(side, triangle[(corner + 2) % 3]);
      entry->second = is_new ? entry->second : closed;
      for (const int end : side) {
        sites_[end].open_sides += is_new ? 1 : -1;
        sites_[end].is_used = true;
      }
      front_.push_back({triangle[(corner + 1) % 3], triangle[corner]});
    }
  }

  /// Those on the cloth's outline come first, so that the triangles reach it.
  void add_sites(const cv::Mat1b& spare) {
    const vision::Observation& frame = view_->frame();
    // In spacings, from any other site.
    constexpr double corner_gap = 0.55;
    constexpr double outline_gap = 0.7;
    constexpr double inner_gap = 0.85;
    const vision::SmoothDepth depth(frame, spare);
    const auto add = [&](cv::Point pixel, double gap) {
      const Vector2d at(pixel.x, pixel.y);
      const auto is_crowded = [&](double depth_m) {
        const Vector3d point = frame.camera.back_project(at, depth_m);
        return std::ranges::any_of(sites_, [&](const Site& site) {
          return (site.point - point).norm() < gap * spacing_m_ && site.is_seen;
        });
      };
      if (const double raw_m = frame.depth(pixel); raw_m > 0 && !is_crowded(raw_m)) {
        if (const double depth_m = depth.at(at, 4);
            std::abs(depth_m - raw_m) < view_->depth_margin_m(depth_m)) {
          sites_.push_back({frame.camera.back_project(at, depth_m), at});
        }
      }
    };
    const cv::Mat1b outline = spare & vision::widened(frame.object < vision::Observation::likely, 1);
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(spare, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    for (const std::vector<cv::Point>& contour : contours) {
      std::vector<cv::Point> corners;
      cv::approxPolyDP(contour, corners, 0.2 * spacing_m_ / frame.pixel_size_m(view_->distance_m()), true);
      for (const cv::Point corner : corners) {
        if (outline(corner) != 0) {
          add(corner, corner_gap);
        }
      }
    }
    for (const cv::Mat1b& part : {outline, spare}) {
      std::vector<cv::Point> pixels;
      cv::findNonZero(part, pixels);
      for (const cv::Point pixel : pixels) {
        add(pixel, part.data == outline.data ? outline_gap : inner_gap);
      }
    }
  }

  /// Whether a triangle with its third corner at `wing` can have this side.
  [[nodiscard]] bool is_free(int from, int to, int wing) const {
    if (const auto found = wings_.find(side_of(from, to)); found != wings_.end()) {
      return found->second != closed && turn(from, to, found->second) * turn(from, to, wing) < 0;
    }
    return !depth_.steps_between(sites_[from].pixel, sites_[to].pixel) &&
           std::ranges::none_of(wings_, [&](const auto& entry) {
             const auto [one, other] = entry.first;
             return entry.second != closed && (sites_[one].is_seen || sites_[other].is_seen) &&
                    turn(from, to, one) * turn(from, to, other) < 0 &&
                    turn(one, other, from) * turn(one, other, to) < 0;
           });
  }

  /// The site that sees a side under the widest angle, as in Delaunay's triangulation.
  [[nodiscard]] std::optional<int> apex_over(int from, int to) const {
    constexpr double longest = 1.9;  // In spacings.
    std::optional<int> apex;
    double least_cosine = 1;
    for (int site = 0; site < std::ssize(sites_); ++site) {
      const auto& [point, pixel, is_seen, open_sides, is_used] = sites_[site];
      if (!is_seen || (is_used && open_sides == 0) || site == from || site == to ||
          std::max(distance_m(site, from), distance_m(site, to)) > longest * spacing_m_) {
        continue;
      }
      const double cosine =
          (sites_[from].point - point).normalized().dot((sites_[to].point - point).normalized());
      if (cosine < least_cosine && is_free(from, to, site) && is_free(to, site, from) &&
          is_free(site, from, to)) {
        least_cosine = cosine;
        apex = site;
      }
    }
    return apex;
  }

  [[nodiscard]] bool lies_on_spare_cloth(const Triangle& triangle) const {
    constexpr double flattest = 0.2;  // Its height over its longest side.
    const auto [a, b, c] = triangle;
    const Vector3d centre = (sites_[a].point + sites_[b].point + sites_[c].point) / 3;
    const Vector2d at = view_->frame().camera.project(centre);
    const double twice_area =
        (sites_[b].point - sites_[a].point).cross(sites_[c].point - sites_[a].point).norm();
    return twice_area > flattest * square(std::max({distance_m(a, b), distance_m(b, c), distance_m(c, a)})) &&
           view_->frame().is_object(vision::nearest_pixel(at)) &&
           !view_->rendering().covers(vision::nearest_pixel(at)) &&
           std::abs(depth_.at(at, 3) - centre.z()) < view_->depth_margin_m(centre.z());
  }

  void advance() {
    for (; next_ < front_.size(); ++next_) {
      const auto [from, to] = front_[next_];
      const auto found = wings_.find(side_of(from, to));
      if (!sites_[from].is_seen || !sites_[to].is_seen ||
          (found != wings_.end() && found->second == closed)) {
        continue;
      }
      if (const std::optional<int> apex = apex_over(from, to);
          apex && lies_on_spare_cloth({from, to, *apex})) {
        enter(triangles_.emplace_back(Triangle{from, to, *apex}));
      }
    }
  }

  /// Begins a piece of its own, at a site that no front has reached.
  void start_at(int seed) {
    for (int other = seed + 1; other < std::ssize(sites_) && !sites_[seed].is_used; ++other) {
      if (!sites_[other].is_used && distance_m(seed, other) < 1.3 * spacing_m_) {
        front_.push_back({seed, other});
        advance();
      }
    }
  }

  const View* view_;
  vision::SmoothDepth depth_;
  double spacing_m_;
  std::vector<Site> sites_;  ///< The model's vertices, and then the new ones.
  std::vector<Triangle> triangles_;
  std::map<Segment, int> wings_;  ///< Of each side, the third corner of its triangle; `closed` if it has two.
  std::vector<Segment> front_;    ///< The sides to build on,
  std::size_t next_ = 0;          ///< from this one on.
};

}  // namespace

bool may_lie_in_layers(const Mesh& surface, const Start& start) {
  constexpr double margin_share = 0.6;  // The mean of many depths is surer than one.
  constexpr double highest_heap = 0.2;  // Of the cloth's size.
  const Vector3d centre = surface.vertices.rowwise().mean();
  const double height_m = start.environment.table ? start.environment.table->height_of(centre) : 0;
  return height_m >
             margin_share * View(start.observation_model, start.frame, surface).depth_margin_m(centre.z()) &&
         height_m < highest_heap * shapes::diagonal_of(surface.vertices);
}

bool lies_level(const Mesh& surface, const Start& start) {
  constexpr double highest_layer = 0.12;  // Of the cloth's size. What is higher is a heap.
  const double highest_m = highest_layer * shapes::diagonal_of(surface.vertices);
  return may_lie_in_layers(surface, start) &&
         std::ranges::all_of(surface.triangles, [&](const Triangle& triangle) {
           return start.environment.table->height_of(shapes::centre_of(triangle).of(surface.vertices)) <
                  highest_m;
         });
}

Mesh cut_between_layers(const Mesh& surface, const Start& start) {
  const vision::Observation& frame = start.frame;
  const View view(start.observation_model, frame, surface);
  const vision::SmoothDepth depth(frame, frame.object);
  Mesh cut = surface;
  std::erase_if(cut.triangles, [&](const Triangle& triangle) {
    const auto pixel = [&](int corner) -> Vector2d { return view.pixels().col(triangle[corner % 3]); };
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int corner) {
      return depth.steps_between(pixel(corner), pixel(corner + 1));
    });
  });
  if (may_lie_in_layers(surface, start)) {
    std::erase_if(cut.triangles, [&](const Triangle& triangle) {
      return std::ranges::any_of(triangle, [&](int corner) {
        shapes::Stencil near_corner{{corner, 0.5}};
        near_corner.add(shapes::centre_of(triangle), 0.5);
        const cv::Point pixel = vision::nearest_pixel(frame.camera.project(near_corner.of(surface.vertices)));
        return !frame.is_object(pixel) || frame.depth(pixel) == 0;
      });
    });
  }
  std::vector<int> kept;
  for (const std::vector<int>& piece : shapes::pieces_of(cut.triangles)) {
    if (piece.size() >= fewest_triangles) {
      kept.insert(kept.end(), piece.begin(), piece.end());
    }
  }
  // Where most triangles step, it is the depth that is coarse.
  return 2 * kept.size() < surface.triangles.size() ? surface : shapes::with_triangles(cut, kept);
}

Mesh largest_piece_in(const Start& start) {
  constexpr int vertex_count = 700;  // Fine, since a row of triangles is lost along each step.
  constexpr double ramp_share =
      0.6;  // Of a layer's height. Below that, its step has been smeared into a ramp,
  constexpr double least_kept = 0.75;  // unless so much lies there that it is a dip.
  const auto largest_of = [](const Mesh& mesh) {
    return shapes::with_triangles(mesh, shapes::pieces_of(mesh.triangles).front());
  };
  Mesh piece =
      largest_of(cut_between_layers(surface_from_mask(start.frame, start.frame.object, vertex_count), start));
  if (!lies_level(piece, start)) {
    return piece;
  }
  const Plane& table = start.environment.table.value();
  const double lowest_m = ramp_share * table.height_of(piece.vertices.rowwise().mean());
  Mesh top = piece;
  std::erase_if(top.triangles, [&](const Triangle& triangle) {
    return std::ranges::any_of(
        triangle, [&](int corner) { return table.height_of(top.vertices.col(corner)) < lowest_m; });
  });
  top = top.triangles.empty() ? top : largest_of(top);
  return shapes::area_of(top) > least_kept * shapes::area_of(piece) ? top : piece;
}

std::optional<Growth> cloth_beside_model(const Mesh& rest, const View& view, double spacing_m) {
  constexpr double least_share = 0.02;  // Of the model's area: less may be its coarse outline.
  constexpr double per_astray = 0.3;    // More, for each share of it that is not seen.
  constexpr int most_vertices = 720;    // A cloth that runs through the view would grow without end.
  const vision::Observation& frame = view.frame();
  if (frame.region.empty()) {
    return std::nullopt;
  }
  const cv::Mat1b near = spare_pixels(view);
  const double share =
      cv::countNonZero(near) * square(frame.pixel_size_m(view.distance_m())) / shapes::area_of(rest);
  if (share < least_share || share < least_share + per_astray * share_astray(view)) {
    return std::nullopt;
  }
  cv::Mat1b spare(frame.size(), 0);
  near.copyTo(spare(frame.region));
  Mesh grown = AdvancingFront(view, spare, spacing_m).mesh();
  if (grown.triangles.size() == rest.triangles.size()) {
    return std::nullopt;
  }
  grown.vertices = shapes::mapped(frame.to_camera.inverse(), grown.vertices);
  const Points added = grown.vertices.rightCols(grown.vertices.cols() - rest.vertices.cols());
  const std::vector<Segment> links = shapes::links_of(grown);
  const std::vector<Segment> old_links = shapes::links_of(rest);
  std::vector<double> lengths_m(links.size());
  std::ranges::transform(links, lengths_m.begin(), [&](const Segment& link) {
    const bool is_old =
        std::ranges::count(old_links, link) + std::ranges::count(old_links, Segment{link[1], link[0]}) > 0;
    return shapes::span_of(link, is_old ? rest.vertices : grown.vertices).norm();
  });
  grown.vertices = shapes::with_lengths(grown.vertices, links, lengths_m);
  return Growth{grown, added, grown.vertices.cols() >= most_vertices};
}

}  // namespace limber::tracking

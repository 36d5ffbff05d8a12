#include "trackers/initialisation/completion.hpp"

#include <fmt/core.h>

#include <numbers>
#include <span>

#include "shapes/mesh/loops.hpp"
#include "shapes/mesh/rods.hpp"
#include "trackers/initialisation/occluded_space.hpp"
#include "trackers/initialisation/rope.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector3d;
using Path = std::vector<Vector3d>;

constexpr double least_length_ratio = 0.85;  // Of a given length to what shows.

double length_along(const Points& line) {
  return (line.rightCols(line.cols() - 1) - line.leftCols(line.cols() - 1)).colwise().norm().sum();
}

/// A way on from one end of the rope.
struct Continuation {
  Path path;
  double covered = 0;  ///< For how many steps it could go straight on unseen.
};

/// Goes straight on as long as that stays hidden, and otherwise turns as little as keeps it so.
Continuation continued(const Vector3d& inner, const Vector3d& end, double step_m, int steps,
                       const OccludedSpace& hiding) {
  constexpr int foresight = 3;
  const Vector3d axis = hiding.axis_at(end);
  Vector3d heading = (end - inner - axis.dot(end - inner) * axis).normalized();
  Continuation way{{end}};
  for (int step = 1, open = 0; step <= steps && open < 2; ++step) {
    open = hiding.include(end + step * step_m * heading) ? 0 : open + 1;
    way.covered += static_cast<int>(open == 0);
  }
  for (int step = 0; step < steps; ++step) {
    Vector3d best = heading;
    int most_hidden = -1;
    for (const double turn_rad : {0.0, 0.25, -0.25, 0.5, -0.5, 0.8, -0.8}) {
      const Vector3d turned = Eigen::AngleAxisd(turn_rad, axis) * heading;
      int hidden = 0;
      for (int ahead = 1; ahead <= std::min(foresight, steps - step); ++ahead) {
        hidden += static_cast<int>(hiding.include(way.path.back() + ahead * step_m * turned));
      }
      if (hidden > most_hidden) {
        most_hidden = hidden;
        best = turned;
      }
    }
    heading = best;
    way.path.emplace_back(way.path.back() + step_m * heading);
  }
  return way;
}

/// A cubic Bezier curve without its ends. `leaving` and `coming` are the unit directions into it from them.
Path curve_between(const Vector3d& from, const Vector3d& leaving, const Vector3d& to,
                   const Vector3d& coming) {
  constexpr int samples = 40;
  Path curve;
  for (int sample = 1; sample < samples; ++sample) {
    const double t = 1.0 * sample / samples;
    const double s = 1 - t;
    curve.emplace_back(s * s * (s + 3 * t) * from + t * t * (t + 3 * s) * to +
                       s * t * (to - from).norm() * (s * leaving + t * coming));
  }
  return curve;
}

/// Joins two lines by a smooth curve between the ends that are nearest, of those that go on unseen.
Points joined_up(const Points& one, const Points& other, double radius_m, const OccludedSpace& hiding) {
  Path best;
  double least = std::numeric_limits<double>::infinity();
  for (const int choice : {0, 1, 2, 3}) {
    const Points before = choice % 2 == 0 ? one : Points(one.rowwise().reverse());
    const Points after = choice / 2 == 0 ? other : Points(other.rowwise().reverse());
    const Vector3d from = before.rightCols<1>();
    const Vector3d to = after.col(0);
    const double distance_m = (to - from).norm();
    const Vector3d leaving = (from - before.col(before.cols() - 3)).normalized();
    const Vector3d coming = (to - after.col(2)).normalized();
    const auto is_open = [&](const Vector3d& end, const Vector3d& onwards) {
      return !hiding.include(end + 6 * radius_m * onwards);
    };
    if (const double cost = distance_m * (is_open(from, leaving) || is_open(to, coming) ? 10 : 1);
        cost < least) {
      least = cost;
      best.assign(before.colwise().begin(), before.colwise().end());
      const Path bridge = curve_between(from, leaving, to, coming);
      best.insert(best.end(), bridge.begin(), bridge.end());
      best.insert(best.end(), after.colwise().begin(), after.colwise().end());
    }
  }
  return best.empty() ? one : shapes::to_points(best);
}

/// The longest run of points that the mask leaves out, as its first and its count.
std::pair<int, int> longest_gap(const Points& line, const vision::Observation& frame) {
  std::pair<int, int> longest;
  for (int index = 0, run = 0; index < line.cols(); ++index) {
    run = frame.is_object(vision::nearest_pixel(frame.camera.project(line.col(index)))) ? 0 : run + 1;
    longest = run > longest.second ? std::pair(index + 1 - run, run) : longest;
  }
  return longest;
}

/// Bows a gap out, to the side that hides more of it, until the line has the length.
Points with_slack(const Points& line, std::pair<int, int> gap, double length_m, const OccludedSpace& hiding) {
  const int first = gap.first;
  const int count = gap.second;
  const Vector3d side =
      hiding.axis_at(line.col(first)).cross(line.col(first + count - 1) - line.col(first)).normalized();
  const auto bowed = [&](double height_m) {
    Points result = line;
    for (int index = 0; index < count; ++index) {
      result.col(first + index) +=
          height_m * square(std::sin(std::numbers::pi * (index + 1) / (count + 1))) * side;
    }
    return result;
  };
  double height_m = length_m / 2;
  for (int halving = 2; halving < 24; ++halving) {
    height_m += std::ldexp(length_along(bowed(height_m)) < length_m ? length_m : -length_m, -halving);
  }
  const auto hidden = [&](const Points& points) {
    return std::count_if(points.colwise().begin(), points.colwise().end(),
                         [&](const Vector3d& point) { return hiding.include(point); });
  };
  return hidden(bowed(height_m)) >= hidden(bowed(-height_m)) ? bowed(height_m) : bowed(-height_m);
}

Points lengthened(const Mesh& seen, double length_m, const Start& start) {
  constexpr int samples = 200;
  const OccludedSpace hiding(start, seen.radius_m);
  const Points line = shapes::resample(seen.vertices, samples);
  const double missing_m = length_m - shapes::length_of(seen);
  const int steps = std::clamp(nearest_int(missing_m / (2 * seen.radius_m)), 2, samples);
  const double step_m = missing_m / steps;
  const Continuation head = continued(seen.vertices.col(2), line.col(0), step_m, steps, hiding);
  const Continuation tail =
      continued(seen.vertices.col(seen.vertices.cols() - 3), line.col(samples - 1), step_m, steps, hiding);
  const std::pair<int, int> gap = longest_gap(line, start.frame);
  if (gap.second > 2 &&
      gap.second * shapes::length_of(seen) / samples > (head.covered + tail.covered) * step_m) {
    return with_slack(line, gap, length_m, hiding);
  }
  if (head.covered + tail.covered == 0 && missing_m > 0.15 * length_m) {
    throw InputError(
        fmt::format("the rope lies in the open with both its ends and is {:.3g} m long, not {:.3g} m: "
                    "check the length, and the depth scale",
                    shapes::length_of(seen), length_m));
  }
  // Fingers cover a little of one end, and what covers much is far more likely to have the rest.
  const double head_share =
      std::pow(head.covered + 0.1, 3) / (std::pow(head.covered + 0.1, 3) + std::pow(tail.covered + 0.1, 3));
  const int head_steps = nearest_int(head_share * steps);
  Path whole(head.path.rend() - 1 - head_steps, head.path.rend() - 1);
  whole.insert(whole.end(), line.colwise().begin(), line.colwise().end());
  whole.insert(whole.end(), tail.path.begin() + 1, tail.path.end() - head_steps);
  return shapes::to_points(whole);
}

/// Tells what lies beside a rope by its colour. Without colour, everything is like it.
class Ground {
 public:
  Ground(const vision::Observation& frame, const Mesh& rope) : color_(frame.color) {
    if (color_.empty()) {
      return;
    }
    const int radius_px = std::max(nearest_int(rope.radius_m / frame.pixel_size_m(rope.vertices(2, 0))), 1);
    cv::Mat1f away_px;
    cv::distanceTransform(frame.object < vision::Observation::likely, away_px, cv::DIST_L2, cv::DIST_MASK_3);
    cv::meanStdDev(color_, mean_, spread_, (away_px > radius_px + 1) & (away_px < 3 * radius_px + 2));
    contrast_ = cv::norm(cv::mean(color_, away_px == 0) - mean_);
  }

  [[nodiscard]] bool shows_at(cv::Point pixel) const {
    return color_.empty() ||
           (cv::Rect({}, color_.size()).contains(pixel) &&
            cv::norm(cv::Scalar(color_(pixel)) - mean_) < std::min(2 * cv::norm(spread_) + 5, contrast_ / 4));
  }

 private:
  cv::Mat3b color_;
  cv::Scalar mean_;
  cv::Scalar spread_;
  double contrast_ = 0;
};

/// A gap in the mask is bridged only where something could hide the rope.
void require_one_piece(const Mesh& rope, const Start& start) {
  constexpr int samples = 400;
  constexpr double least_diameters = 4;  // A mask may well lack less,
  constexpr double least_share = 0.05;   // and so may the image of a faint filament.
  constexpr double bare_share = 0.85;
  const vision::Observation& frame = start.frame;
  const double least_m = std::max(least_share * shapes::length_of(rope), least_diameters * 2 * rope.radius_m);
  for (const shapes::Rod& rod : shapes::rods_of(rope.segments)) {
    const Points line = shapes::resample(shapes::path_of(rod, rope), samples);
    const auto [first, count] = longest_gap(line, frame);
    if (count * length_along(line) < samples * least_m) {
      continue;
    }
    const OccludedSpace hiding(start, rope.radius_m);
    const Ground ground(frame, rope);
    const auto gap = line.middleCols(first, count).colwise();
    const auto bare = std::count_if(gap.begin(), gap.end(), [&](const Vector3d& point) {
      return !hiding.include(point) && ground.shows_at(vision::nearest_pixel(frame.camera.project(point)));
    });
    if (static_cast<double>(bare) > bare_share * count) {
      throw InputError(
          "the mask has pieces with bare ground between them, so they are not one rope or curve: give each a "
          "label of its own, or if they are one, paint the gap too");
    }
  }
}

/// Two ends that face each other under one small cover are those of a ring.
Mesh closed_if_hidden(Mesh rope, const Start& start) {
  constexpr double longest_share = 0.15;  // Of what shows.
  constexpr double least_facing = 0.5;    // The cosine between each end and the way to the other.
  if (!shapes::is_chain(rope)) {
    return rope;
  }
  const Points& line = rope.vertices;
  const auto last = static_cast<int>(line.cols()) - 1;
  const Vector3d gap = shapes::span_of({last, 0}, line);
  const Vector3d leaving = shapes::span_of({last - 2, last}, line).normalized();
  const Vector3d coming = shapes::span_of({2, 0}, line).normalized();
  if (gap.norm() > longest_share * shapes::length_of(rope) ||
      std::min(leaving.dot(gap), -coming.dot(gap)) < least_facing * gap.norm()) {
    return rope;
  }
  Path ring(line.colwise().begin(), line.colwise().end());
  const Path bridge = curve_between(line.col(last), leaving, line.col(0), coming);
  const OccludedSpace hiding(start, rope.radius_m);
  if (2 * std::ranges::count_if(bridge, [&](const Vector3d& point) { return hiding.include(point); }) <
      std::ssize(bridge)) {
    return rope;
  }
  ring.insert(ring.end(), bridge.begin(), bridge.end());
  Mesh closed = shapes::loop_mesh(shapes::even_loop(
      shapes::to_points(ring),
      last + std::max(nearest_int(gap.norm() / shapes::mean_length(rope.segments, line)), 1)));
  closed.radius_m = rope.radius_m;
  return closed;
}

}  // namespace

TracedRope whole_rope(const Start& start) {
  const std::optional<double>& length_m = start.options.length_m;
  const std::optional<TracedRope> traced = unless_refused(
      [&] { return rope_from_mask(start.observation_model, start.frame, start.frame.object); });
  if (!traced) {
    return {whole_line(start)};
  }
  // A chain that is given more length than shows has it elsewhere than in a short gap.
  const bool is_longer = length_m && shapes::is_chain(traced->mesh) &&
                         least_length_ratio * *length_m > shapes::length_of(traced->mesh);
  const Mesh graph = is_longer ? traced->mesh : closed_if_hidden(traced->mesh, start);
  if (length_m && shapes::is_chain(graph)) {
    return {whole_line(start), traced->undecided_crossing};
  }
  if (length_m &&
      !(std::abs(std::log(*length_m / shapes::length_of(graph))) < -std::log(least_length_ratio))) {
    throw InputError(fmt::format(
        "the rope is {}, of {:.3g} m in all and not {:.3g} m: only an open one can be completed, so leave "
        "the length out",
        shapes::tips_of(graph).empty() ? "a ring" : "branched", shapes::length_of(graph), *length_m));
  }
  require_one_piece(graph, start);
  return {graph, traced->undecided_crossing};
}

bool turn_hidden_end_last(Mesh& rope, const Start& start) {
  constexpr int most_diameters = 30;
  constexpr int least_diameters = 2;  // A finger on an end covers less.
  if (!shapes::is_chain(rope)) {
    return false;
  }
  const OccludedSpace hiding(start, rope.radius_m);
  const auto room_beyond = [&](const Points& line) {
    const Eigen::Index last = line.cols() - 1;
    // An end in the air is held, by what covers it.
    return !hiding.is_on_table(line.col(last))
               ? 0
               : continued(line.col(last - 2), line.col(last), 2 * rope.radius_m, most_diameters, hiding)
                     .covered;
  };
  const double head = room_beyond(rope.vertices.rowwise().reverse());
  const double tail = room_beyond(rope.vertices);
  if (head > tail && head >= least_diameters) {
    rope.vertices.rowwise().reverseInPlace();
  }
  return std::max(head, tail) >= least_diameters;
}

Mesh whole_line(const Start& start) {
  constexpr double measuring_error = 0.02;

  if (!start.options.length_m) {
    Mesh line = line_from_mask(start.observation_model, start.frame, start.frame.object);
    require_one_piece(line, start);
    return line;
  }
  const std::vector<Mesh> stretches =
      stretches_of_rope(start.observation_model, start.frame, start.frame.object);
  Mesh rope = stretches.front();
  const auto lay_along = [&rope](const Points& line) {
    const int count =
        std::clamp(nearest_int(length_along(line) / (2 * diameters_per_segment * rope.radius_m)),
                   fewest_rope_vertices, most_rope_vertices);
    rope.vertices = shapes::resample(line, count);
    rope.segments = shapes::chain(count);
  };
  for (const Mesh& stretch : std::span(stretches).subspan(1)) {
    lay_along(joined_up(rope.vertices, stretch.vertices, rope.radius_m, OccludedSpace(start, rope.radius_m)));
  }
  const double length_m = *start.options.length_m;
  const double ratio = length_m / shapes::length_of(rope);
  if (!(ratio > least_length_ratio && ratio < 10)) {
    throw InputError(
        fmt::format("{:.3g} m of the rope show, so it cannot be {:.3g} m long: give the length in metres, "
                    "and start where at least a tenth shows",
                    shapes::length_of(rope), length_m));
  }
  // A length with the ends' caps, as a ruler gives it, is within this of that of the centre line.
  if (ratio > 1 + measuring_error + 2 * rope.radius_m / length_m) {
    lay_along(lengthened(rope, length_m, start));
  }
  return rope;
}

}  // namespace limber::tracking

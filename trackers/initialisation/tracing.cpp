#include "trackers/initialisation/tracing.hpp"

#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/observation/image_segmenter.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {

Points outline_round(const cv::Mat1b& mask, const vision::Observation& frame) {
  constexpr int fineness = 3;  // Contours run through the centres of the outermost pixels.
  cv::Mat1b fine;
  cv::resize(mask, fine, {}, fineness, fineness);
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(fine > 96, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  if (contours.empty()) {
    return {};
  }
  const auto& largest =
      *std::ranges::max_element(contours, {}, [](const auto& each) { return cv::contourArea(each); });
  Points outline(3, largest.size());
  for (int index = 0; index < outline.cols(); ++index) {
    const Eigen::Array2d point(largest[index].x, largest[index].y);
    outline.col(index) = on_image_plane(frame, (point + 0.5) / fineness - 0.5);
  }
  return cv::contourArea(largest, true) > 0 ? outline : Points(outline.rowwise().reverse());
}

Mesh even_outline(const cv::Mat1b& mask, const vision::Observation& frame, int count) {
  constexpr double least_area_px = 9;
  const Points outline = outline_round(mask, frame);
  if (shapes::shoelace_area(outline) < least_area_px * square(frame.pixel_size_m(image_plane_m))) {
    throw InputError("the mask is too small for an outline: mark a region several pixels across");
  }
  return shapes::loop_mesh(shapes::even_loop(outline, count));
}

std::optional<Mesh> corrected_line(const View& view, const Mesh& rest, bool grows) {
  constexpr double least_marked_share = 0.85;
  const double least_length_m = grows ? 0 : least_marked_share * shapes::length_of(rest);
  const vision::Observation& frame = view.frame();
  const Points& vertices = view.mesh().vertices;
  const auto is_marked = [&](const auto& vertex) { return view.visibility_of(vertex) == Visibility::seen; };
  if (frame.given_mask.empty() ||
      std::all_of(vertices.colwise().begin(), vertices.colwise().end(), is_marked)) {
    return std::nullopt;
  }
  try {
    Mesh line = line_from_mask(observation_in_2d(), frame, frame.given_mask);
    const Points places = shapes::resample(line.vertices, static_cast<int>(vertices.cols()));
    const Points shape = vertices.colwise() - vertices.rowwise().mean();
    if ((places - places.rowwise().reverse()).cwiseProduct(shape).sum() < 0) {
      line.vertices.rowwise().reverseInPlace();
    }
    return shapes::length_of(line) > least_length_m ? std::optional(line) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // Marks that are no line still serve as a segmentation.
  }
}

std::optional<Eigen::Affine3d> move_onto(const cv::Mat1b& mask, const View& last, const Camera& camera) {
  std::vector<cv::Point> corners;
  for (const auto& vertex : last.mesh().vertices.colwise()) {
    corners.push_back(vision::nearest_pixel(camera.project(vertex).cwiseMax(-1e4).cwiseMin(1e4)));
  }
  std::vector<cv::Point> hull;
  cv::convexHull(corners, hull);
  cv::Mat1b beyond = mask.clone();
  cv::fillConvexPoly(beyond, hull, 0);
  const cv::Moments marked = cv::moments(mask, true);
  if (2 * cv::countNonZero(beyond) <= marked.m00) {
    return std::nullopt;
  }
  return Eigen::Affine3d(Eigen::Translation3d(
      camera.back_project(Eigen::Vector2d(marked.m10, marked.m01) / marked.m00, last.distance_m()) -
      last.mesh().vertices.rowwise().mean()));
}

bool is_corrected(const View& view) {
  constexpr double least_marked_share = 0.85;
  constexpr double least_covered_share = 0.6;  // The rest may be hidden.
  const cv::Mat1b& marks = view.frame().given_mask;
  if (marks.empty() || cv::countNonZero(marks) == 0) {
    return false;
  }
  const cv::Mat1b covered = view.mesh().triangles.empty() ? image_curve_of(view).drawn(marks.size())
                                                          : cv::Mat1b(view.rendering().element >= 0);
  const int both = cv::countNonZero(covered & marks);
  return both < least_marked_share * cv::countNonZero(marks) ||
         both < least_covered_share * cv::countNonZero(covered);
}

}  // namespace limber::tracking

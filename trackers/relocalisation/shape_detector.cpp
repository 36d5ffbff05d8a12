#include "trackers/relocalisation/shape_detector.hpp"

#include <limber/error.hpp>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"
#include "trackers/initialisation/rope.hpp"
#include "trackers/relocalisation/distractors.hpp"
#include "trackers/relocalisation/hypotheses.hpp"
#include "vision/features/keypoints.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

constexpr double crumb_share = 0.03;  // Of the object's area.

/// The vertices in view, up to a few hundred.
std::vector<int> spot_vertices(const View& view) {
  constexpr std::size_t most = 300;
  std::vector<int> seen;
  for (int vertex = 0; vertex < view.pixels().cols() && !view.mesh().triangles.empty(); ++vertex) {
    if (view.visibility_of(view.mesh().vertices.col(vertex)) == Visibility::seen) {
      seen.push_back(vertex);
    }
  }
  std::vector<int> chosen(std::min(most, seen.size()));
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    chosen[index] = seen[index * seen.size() / chosen.size()];
  }
  return chosen;
}

class ShapeDetector final : public Detector {
 public:
  ShapeDetector(Sensor& sensor, const View& first, bool may_grow)
      : sensor_(&sensor),
        may_grow_(may_grow),
        is_tube_(first.mesh().radius_m > 0),
        is_chain_(shapes::is_chain(first.mesh())),
        spot_vertices_(spot_vertices(first)),
        atlas_(first.frame(), first.mesh().vertices(Eigen::indexing::all, spot_vertices_)),
        area_m2_(cv::countNonZero(first.rendering().element >= 0) *
                 square(first.frame().pixel_size_m(first.distance_m()))),
        distance_m_(first.distance_m()),
        distractors_(first.frame()) {}

  [[nodiscard]] vision::Observation screened(const View& expected) const override {
    return distractors_.screened(expected);
  }

  [[nodiscard]] double misfit(const View& view) const override {
    return swept_ ? view.against(*swept_).unexplained_share() : view.unexplained_share();
  }

  [[nodiscard]] bool judges_appearance() const override { return false; }

  [[nodiscard]] double excess() const override { return distractors_.attached_share(); }

  double sweep(const View& view) override {
    vision::Observation& all = swept_.emplace(sensor_->survey(view));
    pixel_m_ = all.pixel_size_m(distance_m_);
    all.object = all.object >= vision::Observation::likely;
    distractors_.leave_out(all, view);
    all.object = vision::pieces_above(all.object, crumb_share * area_px());
    all.region = cv::boundingRect(all.object);
    return cv::countNonZero(all.object) / area_px();
  }

  [[nodiscard]] std::vector<Hypothesis> hypotheses(const Configuration& first,
                                                   const Configuration& last) const override {
    constexpr int cloud_points = 100;
    const vision::Observation& all = swept_.value();
    const Eigen::Affine3d to_loop = all.to_camera.inverse();
    const std::optional<Plane>& table = sensor_->environment().table;
    std::vector<Hypothesis> hypotheses = hypotheses_by_keypoints(first, last);
    for (const cv::Mat1b& piece : largest_pieces(all.object)) {
      const Points cloud =
          shapes::mapped(to_loop, shapes::to_points(sensor_->observation_model().points_under(
                                      all, piece, is_tube_ ? 4 * cloud_points : cloud_points)));
      if (cloud.cols() < 3) {
        continue;
      }
      const Eigen::Vector3d axis = table ? table->normal : Eigen::Vector3d(to_loop.linear().col(2));
      append(hypotheses, rigid_hypotheses(last, cloud, axis, is_chain_ ? 1 : 2));
      append(hypotheses,
             is_chain_ ? hypotheses_by_line(last, piece) : rigid_hypotheses(first, cloud, axis, 1));
    }
    return hypotheses;
  }

  void learn(const View& view, bool is_sure) override {
    constexpr int frames_between_sweeps = 15;
    constexpr double suspicious_share = 0.1;
    swept_.reset();
    if (!view.frame().given_mask.empty()) {  // The user may have marked one of them.
      distractors_ = Distractors(view.frame());
    }
    if (!is_sure) {
      return;
    }
    distance_m_ = view.distance_m();
    const bool is_due = sure_frames_++ % frames_between_sweeps == 0;
    if (view.frame().given_mask.empty() &&
        (is_due || distractors_.are_near(view) || view.unexplained_share() > suspicious_share)) {
      const vision::Observation all = sensor_->survey(view);
      pixel_m_ = all.pixel_size_m(distance_m_);
      distractors_.learn(view.against(all), area_px(), may_grow_);
    }
  }

  void serialise(const Archive& archive) override {
    archive.hint("sure_frames", sure_frames_);
    archive.hint("distance_m", distance_m_);
    archive.hint("area_m2", area_m2_);
    archive.hint("may_grow", may_grow_);
    distractors_.serialise(archive / "lookalikes");
  }

 private:
  static void append(std::vector<Hypothesis>& list, const std::vector<Hypothesis>& more) {
    list.insert(list.end(), more.begin(), more.end());
  }

  [[nodiscard]] double area_px() const { return area_m2_ / square(pixel_m_) + 1; }

  /// All of them together, since a cover may cut the object up, and the largest alone unless that is the
  /// same.
  [[nodiscard]] std::vector<cv::Mat1b> largest_pieces(const cv::Mat1b& marks) const {
    constexpr double least_share = 0.4;
    constexpr double nearly_all = 0.85;
    cv::Mat1i pieces;
    cv::connectedComponents(vision::widened(marks, 3), pieces);
    pieces.setTo(0, marks == 0);
    std::vector<int> areas = vision::areas_of(pieces);
    const int all = cv::countNonZero(marks);
    std::vector<cv::Mat1b> chosen{marks};
    for (int rank = 0; rank < 2; ++rank) {
      const auto largest = std::ranges::max_element(areas);
      if (*largest > least_share * area_px() && *largest < nearly_all * all) {
        chosen.emplace_back(pieces == static_cast<int>(largest - areas.begin()));
      }
      *largest = 0;
    }
    return chosen;
  }

  [[nodiscard]] std::vector<Hypothesis> hypotheses_by_line(const Configuration& rope,
                                                           const cv::Mat1b& piece) const {
    const vision::Observation& all = swept_.value();
    try {
      return hypotheses_along(
          rope,
          shapes::mapped(all.to_camera.inverse(),
                         line_from_mask(sensor_->observation_model(), all, piece).vertices),
          2 * pixel_m_);
    } catch (const InputError&) {  // It is not like a rope.
      return {};
    }
  }

  /// A part that has been folded over shows more than the rest, but the rest has stayed where it was.
  [[nodiscard]] std::vector<Hypothesis> hypotheses_by_keypoints(const Configuration& first,
                                                                const Configuration& last) const {
    constexpr std::size_t fewest = 8;
    const vision::Observation& all = swept_.value();
    std::vector<Match> anchors;
    for (const auto& [place, point] : atlas_.find_in(all)) {
      anchors.push_back({{{spot_vertices_[place], 1}},
                         all.to_camera.inverse() * point,
                         physics::in_all_directions(1 / square(2 * pixel_m_))});
    }
    if (anchors.size() < fewest) {
      return {};
    }
    return {anchored_hypothesis(last, anchors),
            anchored_hypothesis(first, anchors),
            {&last, Eigen::Affine3d::Identity(), anchors}};
  }

  Sensor* sensor_;
  bool may_grow_;
  bool is_tube_;
  bool is_chain_;
  std::vector<int> spot_vertices_;
  vision::KeypointMap atlas_;
  double area_m2_;     ///< That the object first showed.
  double distance_m_;  ///< When it was last sure.
  Distractors distractors_;

  double pixel_m_ = 1;
  std::optional<vision::Observation> swept_;  ///< Its object pixels are those that may be the object.
  unsigned sure_frames_ = 0;
};

}  // namespace

std::unique_ptr<Detector> shape_detector(Sensor& sensor, const View& first, bool may_grow) {
  return std::make_unique<ShapeDetector>(sensor, first, may_grow);
}

}  // namespace limber::tracking

#include "trackers/relocalisation/image_detector.hpp"

#include "shapes/dense.hpp"
#include "vision/features/template_detector.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

class ImageDetector final : public Detector {
 public:
  explicit ImageDetector(const Sensor& sensor) : to_loop_(sensor.to_loop()) {}

  [[nodiscard]] double misfit(const View& view) const override {
    constexpr double pattern_share = 0.35;  // The pattern changes with the pose.
    if (!normaliser_ || !template_detector_.knows_object()) {
      return 0;
    }
    const vision::TemplateDetector::Place place = template_detector_.best_near(
        *normaliser_, view.frame().source.color, middle_of(view.in_loop().vertices) + offset_px_);
    return 1 - pattern_share * place.likeness - (1 - pattern_share) * place.palette;
  }

  [[nodiscard]] bool judges_appearance() const override { return true; }

  double sweep(const View& view) override {
    constexpr float least_likeness = 0.12F;
    found_ = normaliser_ && template_detector_.knows_object()
                 ? template_detector_.find(*normaliser_, view.frame().source.color)
                 : std::nullopt;
    return found_ && found_->likeness > least_likeness ? 2 * found_->likeness : 0;
  }

  [[nodiscard]] std::vector<Hypothesis> hypotheses(const Configuration& /*first*/,
                                                   const Configuration& last) const override {
    const auto [centre, scale, likeness, palette] = found_.value();
    const cv::Point2f from = middle_of(last.vertices) + offset_px_;
    const Eigen::Affine3d move = Eigen::Translation3d(centre.x, centre.y, 0) *
                                 Eigen::Scaling<double>(scale, scale, 1) *
                                 Eigen::Translation3d(-from.x, -from.y, 0);
    return {{&last, to_loop_ * move * to_loop_.inverse()}};
  }

  void learn(const View& view, bool is_sure) override {
    constexpr int frames_between_checks = 4;
    if (!normaliser_) {
      normaliser_.emplace(view.frame().source.color);
    }
    if (!is_sure || (sure_frames_++ % frames_between_checks != 0 && view.frame().given_mask.empty())) {
      return;
    }
    const Mesh& mesh = view.in_loop();
    const Eigen::Matrix2Xd pixels = shapes::mapped(to_loop_.inverse(), mesh.vertices).topRows<2>();
    const cv::Rect box = vision::box_around(pixels, 1) & cv::Rect({}, view.frame().source.color.size());
    if (box.empty()) {
      return;
    }
    const auto corner = [&](int vertex) {
      return vision::nearest_pixel(pixels.col(vertex).cwiseMax(-1e4).cwiseMin(1e4)) - box.tl();
    };
    cv::Mat1b mask(box.size(), 0);
    for (const auto& [a, b, c] : mesh.triangles) {
      cv::fillConvexPoly(mask, std::array{corner(a), corner(b), corner(c)}, 255);
    }
    std::vector<cv::Point> outline(mesh.segments.size());
    std::ranges::transform(mesh.segments, outline.begin(),
                           [&](const Segment& segment) { return corner(segment[0]); });
    if (!outline.empty()) {
      cv::fillPoly(mask, std::vector<std::vector<cv::Point>>{outline}, 255);
    }
    if (cv::countNonZero(mask) > 0) {
      template_detector_.remember(*normaliser_, view.frame().source.color, mask, box);
      offset_px_ = template_detector_.centre() - middle_of(mesh.vertices);
    }
  }

  void serialise(const Archive& archive) override {
    archive.hint("sure_frames", sure_frames_);
    archive.hint("offset_px", offset_px_);
    template_detector_.serialise(archive / "lookout");
  }

 private:
  [[nodiscard]] cv::Point2f middle_of(const Points& vertices) const {
    const Eigen::Vector3d middle = to_loop_.inverse() * Eigen::Vector3d(vertices.rowwise().mean());
    return cv::Point2d(middle.x(), middle.y());
  }

  Eigen::Affine3d to_loop_;
  std::optional<vision::Normaliser> normaliser_;
  vision::TemplateDetector template_detector_;
  cv::Point2f offset_px_;  ///< From the middle of the vertices to that of the area.
  std::optional<vision::TemplateDetector::Place> found_;
  unsigned sure_frames_ = 0;
};

}  // namespace

std::unique_ptr<Detector> image_detector(const Sensor& sensor) {
  return std::make_unique<ImageDetector>(sensor);
}

}  // namespace limber::tracking

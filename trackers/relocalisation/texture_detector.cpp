#include "trackers/relocalisation/texture_detector.hpp"

#include "core/archive.hpp"
#include "shapes/dense.hpp"
#include "trackers/estimation/parameters.hpp"
#include "trackers/relocalisation/image_detector.hpp"
#include "vision/features/texture_view.hpp"

namespace limber::tracking {
namespace {

class TextureDetector final : public Detector {
 public:
  explicit TextureDetector(const Sensor& sensor)
      : to_loop_(sensor.to_loop()), thumbnail_(image_detector(sensor)) {}

  [[nodiscard]] double misfit(const View& view) const override { return thumbnail_->misfit(view); }
  [[nodiscard]] bool judges_appearance() const override { return true; }

  /// Keypoints take as long as several frames, so they are left until the hypotheses are wanted.
  double sweep(const View& view) override {
    constexpr double well_found = 0.9;
    Mean found;
    for (const auto& pixel : view.pixels().colwise()) {
      found.add(static_cast<double>(view.frame().is_object(vision::nearest_pixel(pixel))));
    }
    image_ = found.value() < well_found ? view.frame().source.color : cv::Mat();
    likeness_ = thumbnail_->sweep(view);
    return std::max(likeness_, image_.empty() ? 0 : parameters::relocalisation.least_amount);
  }

  [[nodiscard]] std::vector<Hypothesis> hypotheses(const Configuration& first,
                                                   const Configuration& last) const override {
    std::vector<Hypothesis> all =
        likeness_ > 0 ? thumbnail_->hypotheses(first, last) : std::vector<Hypothesis>();
    const std::array<const vision::TextureView*, 2> views{&last_, &first_};
    if (const auto found = image_.empty() ? std::nullopt : vision::TextureView::find_any(views, image_)) {
      Eigen::Affine3d move = Eigen::Affine3d::Identity();
      move.linear().topLeftCorner<2, 2>() = found->map.linear();
      move.translation().head<2>() = found->map.translation();
      all.push_back(
          {found->view == &last_ ? &last : &first_configuration_, to_loop_ * move * to_loop_.inverse()});
    }
    return all;
  }

  void learn(const View& view, bool is_sure) override {
    thumbnail_->learn(view, is_sure);
    const Points& vertices = view.in_loop().vertices;
    const bool is_first = first_configuration_.nodes.size() == 0;
    image_.release();
    if (is_sure || is_first) {
      last_ = {view.frame().source.color, shapes::mapped(to_loop_.inverse(), vertices).topRows<2>()};
    }
    if (is_first) {
      first_ = last_;
      first_configuration_ = {vertices, vertices, {}};
    }
  }

  void serialise(const Archive& archive) override {
    thumbnail_->serialise(archive);
    last_.serialise(archive / "texture");
  }

 private:
  Eigen::Affine3d to_loop_;
  std::unique_ptr<Detector> thumbnail_;
  vision::TextureView first_;
  Configuration first_configuration_;  ///< The appraiser forgets it when the model is renewed.
  vision::TextureView last_;           ///< In which the fit was sure.
  cv::Mat image_;                      ///< That it has swept, if the fit there is poor.
  double likeness_ = 0;
};

}  // namespace

std::unique_ptr<Detector> texture_detector(const Sensor& sensor) {
  return std::make_unique<TextureDetector>(sensor);
}

}  // namespace limber::tracking

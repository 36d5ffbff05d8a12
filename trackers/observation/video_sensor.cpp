#include "trackers/observation/video_sensor.hpp"

#include <Eigen/Geometry>
#include <utility>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/mesh/polylines.hpp"
#include "trackers/initialisation/tracing.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/observation/colour_segmenter.hpp"
#include "trackers/observation/filament_segmenter.hpp"
#include "trackers/observation/particle_filter.hpp"
#include "trackers/observation/region_segmenter.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/status/outline_audit.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/normaliser.hpp"

namespace limber::tracking {
namespace {

constexpr double first_diagonal_m = 0.5;  // Saved states are in the space that this defines.
constexpr double least_margin_m = 0.06;   // Of the window, round the object.
constexpr double most_margin_m = 0.2;
constexpr int spare_cells = 8;
constexpr int fewest_cells = 16;  // Along a side of the window.

Eigen::AlignedBox2d bounds_of(const cv::Rect& box) {
  return {Eigen::Vector2d(box.x, box.y), Eigen::Vector2d(box.br().x, box.br().y)};
}

/// The whole cells, from `wanted_from` to `wanted_to` as far as the frame has them.
cv::Range span_within(double wanted_from, double wanted_to, int cell_px, int frame_px) {
  const int all = (frame_px + cell_px - 1) / cell_px;
  const int from = std::clamp(nearest_int(wanted_from / cell_px), 0, std::max(all - fewest_cells, 0));
  const int to = std::clamp(nearest_int(wanted_to / cell_px), std::min(from + fewest_cells, all), all);
  return {from * cell_px, to * cell_px};
}

/// For a model whose cues know the object's looks, and say afterwards where they found it.
class NoSegmenter final : public ImageSegmenter {
 public:
  void segment(vision::Observation& frame, const ImageCurve& /*expected*/, double /*reach_px*/) override {
    frame.object = cv::Mat1b::zeros(frame.color.size());
    frame.background = frame.object.clone();
  }
  void learn(const vision::Observation& /*frame*/, const ImageCurve& /*found*/, bool /*is_sound*/) override {}
  void serialise(const Archive& /*archive*/, const vision::Observation& /*frame*/,
                 const ImageCurve& /*found*/) override {}
};

/// The cell size at which an object's box has about `Count` cells to a side.
template <int Count>
double cells_to_a_side(const Eigen::AlignedBox2d& box, double /*radius_px*/) {
  return box.isEmpty() ? 1 : std::sqrt(box.volume()) / Count;
}

/// The side of the cells that an object may be seen in, given its box and about half its width, in pixels.
using CellSize = double(const Eigen::AlignedBox2d& box, double radius_px);

class VideoSensor final : public Sensor {
 public:
  VideoSensor(const Frame& first, const cv::Mat1b& mask, const TrackerOptions& options,
              std::unique_ptr<ImageSegmenter> segmenter, CellSize* cell_size)
      : normaliser_(first.color),
        size_(first.color.size()),
        segmenter_(std::move(segmenter)),
        cell_size_(cell_size),
        measures_(options.pixel_size_m),
        is_box_a_hint_(has_landmarks(options.object)),
        is_moved_by_masks_(has_field(options.object)) {
    if (is_found_by_masks(options.object)) {
      audit_.emplace();
    }
    if (options.particles > 0) {
      particles_.emplace(options.particles);
    }
    const cv::Rect box = cv::boundingRect(mask);
    px_per_m_ = std::max<double>(bounds_of(box).diagonal().norm(), fewest_cells) / first_diagonal_m;
    camera_ = {px_per_m_ * image_plane_m, px_per_m_ * image_plane_m, 0, 0};
    cv::Mat1f to_outline;
    cv::distanceTransform(mask(vision::grown(box, 1) & cv::Rect({}, size_)), to_outline, cv::DIST_L2,
                          cv::DIST_MASK_3);
    source_ = first;
    time_s_ = first.time_s;
    first_ = read(mask, bounds_of(box), 2 * cv::mean(to_outline, to_outline > 0)[0] - 1,
                  px_per_m_ * most_margin_m);
    first_.object = first_.given_mask.clone();
    first_.background = ~first_.object;
  }

  [[nodiscard]] const ObservationModel& observation_model() const override { return observation_in_2d(); }
  [[nodiscard]] const vision::Observation& first() const override { return first_; }
  [[nodiscard]] const physics::Environment& environment() const override { return environment_; }
  [[nodiscard]] Eigen::Affine3d to_loop() const override {
    return Eigen::Translation3d(0, 0, image_plane_m) * Eigen::Scaling(1 / px_per_m_);
  }
  [[nodiscard]] double step_s(double earlier_s, double later_s) const override {
    constexpr double most_ratio = 8;  // Beyond this a velocity tells nothing.
    const double ratio =
        later_s > earlier_s && usual_interval_s_ > 0 ? (later_s - earlier_s) / usual_interval_s_ : 1;
    return usual_step_s * std::clamp(ratio, 1 / most_ratio, most_ratio);
  }

  /// The usual interval is a running median, so that a dropped frame is a longer step and a new rate is not.
  void load(const Frame& frame) override {
    constexpr double fastest_change = 1.1;
    if (const double interval_s = frame.time_s - time_s_; interval_s > 0) {
      usual_interval_s_ = usual_interval_s_ > 0 ? std::clamp(interval_s, usual_interval_s_ / fastest_change,
                                                             usual_interval_s_ * fastest_change)
                                                : interval_s;
    }
    time_s_ = frame.time_s;
    source_ = frame;
  }

  void release(View& view) override {
    source_ = {};
    first_ = {};
    view.show(view.frame().without_source());
  }

  [[nodiscard]] std::optional<Eigen::Affine3d> search(const View& last) override {
    if (!source_.mask.empty()) {
      return is_moved_by_masks_ ? move_onto(source_.mask, last, camera_) : std::nullopt;
    }
    if (!particles_) {
      return std::nullopt;
    }
    const Mesh& mesh = last.mesh();
    const Eigen::AlignedBox2d box = box_of(mesh.vertices);
    const vision::Observation around = read({}, box, mesh.radius_m * px_per_m_, 1.5 * box.diagonal().norm());
    const Camera& camera = around.camera;
    const double pixel_m = around.pixel_size_m(last.distance_m());
    const Eigen::Affine2d to_pixels =
        Eigen::Translation2d(camera.cx, camera.cy) * Eigen::Scaling(1 / pixel_m);
    const Eigen::Matrix2Xd line =
        (shapes::is_loop(mesh) ? shapes::loop_points(mesh) : mesh.vertices).topRows<2>();
    const Eigen::Affine2d move = to_pixels.inverse() *
                                 particles_->search(around, {to_pixels * line, mesh.radius_m / pixel_m}) *
                                 to_pixels;
    Eigen::Affine3d jump = Eigen::Affine3d::Identity();
    jump.linear().topLeftCorner<2, 2>() = move.linear();
    jump.translation().head<2>() = move.translation();
    return jump;
  }

  void observe(const Points& predicted, double reach_m, View& view) override {
    const double margin_px = px_per_m_ * std::clamp(2 * reach_m, least_margin_m, most_margin_m);
    vision::Observation frame = read(source_.mask, box_of(predicted).merged(box_of(view.mesh().vertices)),
                                     view.mesh().radius_m * px_per_m_, margin_px);
    view.show(frame, predicted);
    segmenter_->segment(frame, image_curve_of(view), reach_m / frame.pixel_size_m(image_plane_m));
    if (correction_) {
      frame.given_mask.copyTo(frame.object);
      frame.background.setTo(0, frame.given_mask);
    }
    view.show(std::move(frame));
  }

  [[nodiscard]] bool can_survey() const override { return segmenter_->needs_no_guess(); }

  [[nodiscard]] vision::Observation survey(const View& view) override {
    constexpr double farthest_m = 2;
    const std::tuple kept(window_, cell_px_, correction_);
    vision::Observation all =
        read({}, box_of(view.mesh().vertices), view.mesh().radius_m * px_per_m_, px_per_m_ * farthest_m);
    segmenter_->segment(all, image_curve_of(view.against(all)), 0);
    std::tie(window_, cell_px_, correction_) = kept;
    return all;
  }

  [[nodiscard]] std::optional<double> audit(const Result& result) override {
    if (!audit_) {
      return std::nullopt;
    }
    correction_ ? audit_->marked(source_.color, result.mask)
                : audit_->examine(source_.color, result.status == Status::tracked ? result.mask : Mask());
    constexpr double own_share = 0.75;  // The rest of a misfit is the segmentation's error.
    return std::max(audit_->expected_overlap() - (correction_ ? 0 : own_share * misfit_), 0.0);
  }

  void learn(const View& view, const FitQuality& quality) override {
    ImageCurve found = image_curve_of(view);
    for (const Visibility visibility : quality.visibilities) {
      found.seen.push_back(visibility == Visibility::seen);
    }
    if (audit_) {
      const cv::Mat1b drawn = found.drawn(view.frame().size());
      const cv::Mat1b shown = view.frame().object >= vision::Observation::likely;
      misfit_ = cv::countNonZero(drawn ^ shown) / (cv::countNonZero(drawn | shown) + 1.0);
    }
    const bool is_sound = quality.status == Status::tracked;
    segmenter_->learn(view.frame(), found, is_sound);
    if (particles_) {
      particles_->learn(view.frame(), found, is_sound);
    }
  }

  [[nodiscard]] Eigen::Vector3d locate(const Query& query, const View& view) const override {
    return camera_.back_project(std::get<Eigen::Vector2d>(query), view.distance_m());
  }

  void finish(const View& view, Result& result) override {
    for (auto vertex : result.mesh.vertices.colwise()) {
      vertex = (Eigen::Vector3d() << camera_.project(vertex), 0).finished();
    }
    result.mesh.radius_m *= px_per_m_;
    if (!result.mesh.triangles.empty()) {
      result.mesh.segments = shapes::border_of(result.mesh.triangles);
    }
    for (TrackedPoint& point : result.points) {
      point.pixel = camera_.project(point.position);
      point.position << point.pixel, 0;
      point.covariance.row(2).setZero();
      point.covariance.col(2).setZero();
    }
    const bool is_hint = is_box_a_hint_ && correction_ && !correction_->box.empty() &&
                         cv::countNonZero(correction_->pixels) == correction_->box.area();
    result.mask = correction_ && !is_hint    ? *correction_
                  : result.mesh.radius_m > 0 ? seen_part(view)
                                             : enclosed_by(result.mesh, view.frame());
    result.measures = measures_.next(result.mesh, result.time_s, result.status);
  }

  void serialise(const Archive& archive, View& view) override {
    vision::Observation frame = view.frame();
    vision::serialise_camera(archive / "camera", frame.camera);
    archive.require(frame.camera.fx > 0, "camera");
    if (archive.is_read()) {
      view.show(frame, view.in_loop().vertices);
    }
    segmenter_->serialise(archive, frame, image_curve_of(view));
    measures_.serialise(archive);
    archive.as_given().hint("frame_time_s", time_s_);
    archive.hint("usual_interval_s", usual_interval_s_);
    if (audit_) {
      audit_->serialise(archive / "audit");
    }
    if (particles_) {
      particles_->serialise(archive / "particles");
    }
  }

 private:
  [[nodiscard]] Eigen::AlignedBox2d box_of(const Points& vertices) const {
    Eigen::AlignedBox2d box;
    for (const auto& vertex : vertices.colwise()) {
      box.extend(camera_.project(vertex));
    }
    return box;
  }

  /// The window round `box`, and round the mask if there is one.
  [[nodiscard]] vision::Observation read(const cv::Mat1b& mask, Eigen::AlignedBox2d box, double radius_px,
                                         double margin_px) {
    correction_.reset();
    if (!mask.empty()) {
      const cv::Rect marked = cv::boundingRect(mask);
      correction_ = Mask{size_, marked, marked.empty() ? cv::Mat1b() : cv::Mat1b(mask(marked) != 0)};
      box = marked.empty() ? box : box.merged(bounds_of(marked));
    }
    const Eigen::AlignedBox2d shown =
        mask.empty() || correction_->box.empty() ? box : bounds_of(correction_->box);
    const int most_cell_px = std::max(std::min(size_.width, size_.height) / fewest_cells, 1);
    cell_px_ = std::clamp(nearest_int(cell_size_(shown.intersection(bounds_of({{}, size_})), radius_px)), 1,
                          most_cell_px);
    margin_px += spare_cells * cell_px_ + radius_px;
    const cv::Range columns =
        span_within(box.min().x() - margin_px, box.max().x() + margin_px, cell_px_, size_.width);
    const cv::Range rows =
        span_within(box.min().y() - margin_px, box.max().y() + margin_px, cell_px_, size_.height);
    window_ = {columns.start, rows.start, columns.size(), rows.size()};
    const cv::Size cells = window_.size() / cell_px_;

    const double zoom = 1.0 / cell_px_;
    vision::Observation frame;
    frame.source = source_;
    frame.camera = {zoom * camera_.fx, zoom * camera_.fy, zoom * (0.5 - window_.x) - 0.5,
                    zoom * (0.5 - window_.y) - 0.5};
    cv::resize(normaliser_.color(source_.color, window_), frame.color, cells, 0, 0, cv::INTER_AREA);
    frame.noise_per_m = frame.pixel_size_m(image_plane_m) / square(image_plane_m);
    frame.region = frame.bounds();

    if (correction_) {
      cv::Mat1b marks(window_.size(), 0);
      marks(on_frame() - window_.tl()).setTo(255, mask(on_frame()));
      cv::resize(marks, marks, cells, 0, 0, cv::INTER_AREA);
      double fullest = 0;  // Below 255 for a mask that is thinner than a cell.
      cv::minMaxIdx(marks, nullptr, &fullest);
      frame.given_mask = marks > fullest / 2;
    }
    return frame;
  }

  /// The window, less the part of its last cells that sticks out of the frame.
  [[nodiscard]] cv::Rect on_frame() const { return window_ & cv::Rect({}, size_); }

  [[nodiscard]] Mask seen_part(const View& view) const {
    cv::Mat1b likely = cv::min(view.frame().object, image_curve_of(view).drawn(view.frame().size(), 2));
    cv::resize(likely, likely, window_.size());
    return {size_, on_frame(), likely(on_frame() - window_.tl()) >= vision::Observation::likely};
  }

  /// What its loops enclose, less what something covers.
  [[nodiscard]] Mask enclosed_by(const Mesh& outline, const vision::Observation& frame) const {
    const Eigen::Matrix2Xd all = outline.vertices.topRows<2>();
    const cv::Rect box = vision::box_around(all, 1) & cv::Rect({}, size_);
    if (box.empty()) {
      return {size_, {}, {}};
    }
    cv::Mat1b pixels(box.size(), 0);
    for (const shapes::Polyline& loop : shapes::polylines_of(outline)) {
      pixels ^= ImageCurve{all(Eigen::indexing::all, loop.vertices).colwise() - Eigen::Vector2d(box.x, box.y)}
                    .drawn(box.size());
    }
    cv::Mat1b cover = (frame.object | frame.background) < vision::Observation::likely;
    if (const cv::Rect shared = box & window_; !shared.empty() && cv::countNonZero(cover) > 0) {
      cv::erode(cover, cover, cv::Mat());  // Or the cells along the outline would go.
      cv::resize(cover, cover, window_.size(), 0, 0, cv::INTER_NEAREST);
      pixels(shared - box.tl()).setTo(0, cover(shared - window_.tl()));
    }
    return {size_, box, pixels};
  }

  vision::Normaliser normaliser_;
  cv::Size size_;
  std::unique_ptr<ImageSegmenter> segmenter_;
  CellSize* cell_size_;
  OutlineMeasures measures_;
  bool is_box_a_hint_;      ///< Of where to look, and not the object itself.
  bool is_moved_by_masks_;  ///< Other models are made anew from them.
  std::optional<ParticleFilter> particles_;
  std::optional<OutlineAudit> audit_;
  double misfit_ = 0;  ///< The overlap that an outline loses by not taking the shape of the segmented region.
  physics::Environment environment_;
  double px_per_m_ = 0;
  Camera camera_;  ///< Of the whole frame.

  cv::Rect window_;
  int cell_px_ = 1;
  double time_s_ = 0;
  double usual_interval_s_ = 0;  ///< Between frames; 0 until it is known.
  Frame source_;
  vision::Observation first_;
  std::optional<Mask> correction_;
};

}  // namespace

std::unique_ptr<Sensor> filament_sensor(const Frame& first, const cv::Mat& mask,
                                        const TrackerOptions& options) {
  const auto cell_size = [](const Eigen::AlignedBox2d& /*box*/, double radius_px) {
    constexpr double cells_per_radius = 4;
    return radius_px / cells_per_radius;
  };
  return std::make_unique<VideoSensor>(first, mask, options, std::make_unique<FilamentSegmenter>(),
                                       +cell_size);
}

std::unique_ptr<Sensor> region_sensor(const Frame& first, const cv::Mat& mask,
                                      const TrackerOptions& options) {
  return std::make_unique<VideoSensor>(first, mask, options, std::make_unique<RegionSegmenter>(),
                                       cells_to_a_side<72>);
}

std::unique_ptr<Sensor> colour_sensor(const Frame& first, const cv::Mat& mask,
                                      const TrackerOptions& options) {
  return std::make_unique<VideoSensor>(first, mask, options, std::make_unique<ColourSegmenter>(),
                                       cells_to_a_side<140>);
}

std::unique_ptr<Sensor> plain_sensor(const Frame& first, const cv::Mat& mask, const TrackerOptions& options) {
  return std::make_unique<VideoSensor>(first, mask, options, std::make_unique<NoSegmenter>(),
                                       cells_to_a_side<140>);
}

std::unique_ptr<Sensor> texture_sensor(const Frame& first, const cv::Mat& mask,
                                       const TrackerOptions& options) {
  return std::make_unique<VideoSensor>(first, mask, options, std::make_unique<NoSegmenter>(),
                                       cells_to_a_side<700>);
}

}  // namespace limber::tracking

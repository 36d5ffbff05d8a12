#include "trackers/level_set/object.hpp"

#include "core/numbers.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "trackers/level_set/uncertainty.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/state/values.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

Mesh outline_of(const Window& window, const cv::Mat1f& level) {
  shapes::Field field(shapes::Grid{.size = {level.cols, level.rows, 1}});
  std::transform(level[0], level[0] + level.total(), field.values.begin(), std::negate());
  Mesh mesh = shapes::contours(field);
  for (auto vertex : mesh.vertices.colwise()) {
    const cv::Vec2f pixel = window.to_pixel(cv::Vec2d(vertex.x(), vertex.y()));
    vertex << pixel[0], pixel[1], 0;
  }
  return mesh;
}

Mesh outline_of(const Region& region) {
  return outline_of(region.window(), region.level());
}

}  // namespace

LevelSetObject::LevelSetObject(const VideoFrame& video_frame, const MarkedObject& object,
                               const cv::Mat1w& labels, const TrackerOptions& options,
                               std::shared_ptr<const DistanceModes> modes)
    : region_(video_frame, object.mask, labels),
      modes_(std::move(modes)),
      division_(object.mask),
      pixel_size_m_(options.pixel_size_m),
      measures_(pixel_size_m_) {
  result_.label = object.label;
  result_.mask = object.mask;
  result_.timings = {{"look", 0}, {"weigh", 0}, {"evolve", 0}, {"learn", 0}};
  for (const int id : object.point_ids) {
    const auto& given = std::get<Eigen::Vector2d>(options.points[id]);
    const cv::Vec2f pixel = cv::Vec2d(given.x(), given.y());
    attached_.push_back({id, pixel, std::max(-region_.depth_px(pixel), 0.F)});
  }
  if (options.points.empty()) {
    add_outline_points();
  }
  if (modes_) {
    prior_.emplace(modes_, outline_of(region_));
  }
}

void LevelSetObject::place_prior() {
  restored_.reset();
  if (const Mesh outline = outline_of(region_); !outline.segments.empty()) {
    prior_.emplace(modes_, outline);
  }
}

void LevelSetObject::propose(const VideoFrame& video_frame) {
  StageTimer timer;
  if (prior_) {
    prior_->predict();
  }
  was_found_afresh_ = region_.propose(video_frame, prior_, timer);
  are_points_astray_ = are_points_astray_ || was_found_afresh_;
  for (AttachedPoint& attached : attached_) {
    attached.pixel = region_.follow(attached.pixel);
  }
  result_.timings = timer.all();
}

void LevelSetObject::settle(const VideoFrame& video_frame, const cv::Mat1f& rivals) {
  StageTimer timer;
  const bool was_missing = region_.presence().is_missing() || was_found_afresh_;
  region_.settle(video_frame, rivals);
  result_.mask = region_.mask();
  restored_.reset();
  if (prior_ && !region_.presence().is_missing()) {
    if (was_missing) {
      place_prior();
    }
    prior_->fit(outline_of(region_));
    const auto [window, level] = prior_->restore(region_.window(), region_.level());
    result_.mask = window.mask_of(level);
    restored_ = outline_of(window, level);
  }
  timer.end("learn");
  result_.timings.push_back(timer.all().front());
}

void LevelSetObject::correct(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels) {
  are_points_astray_ = are_points_astray_ || (result_.mask.box & mask.box).empty();
  region_.adopt(video_frame, mask, labels);
  result_.mask = mask;
  if (modes_) {
    place_prior();
  }
}

void LevelSetObject::cross(LevelSetObject& other) {
  if ((region_.claim() & other.region_.claim()).empty()) {
    return;
  }
  if (const auto masks = Course::crossed(course_, other.course_, region_.mask(), other.region_.mask())) {
    region_.overrule(masks->front(), course_.step_px());
    other.region_.overrule(masks->back(), other.course_.step_px());
    are_points_astray_ = other.are_points_astray_ = true;
  }
}

void LevelSetObject::yield_to(const LevelSetObject& other) {
  const cv::Rect shared = mask().box & other.mask().box;
  if (!shared.empty()) {
    cv::Mat1b& pixels = result_.mask.pixels;
    pixels(shared - mask().box.tl()).setTo(0, other.mask().pixels(shared - other.mask().box.tl()));
  }
}

LevelSetObject LevelSetObject::daughter(const VideoFrame& video_frame, int label,
                                        const std::map<int, Mask>& daughters, const cv::Mat1w& labels) const {
  LevelSetObject born = *this;
  born.result_.label = label;
  born.result_.parent = result_.label;
  born.correct(video_frame, daughters.at(label), labels);
  born.are_points_astray_ = false;
  born.course_ = {};
  born.division_ = DivisionDetector(born.mask());
  born.measures_ = OutlineMeasures(pixel_size_m_);
  std::erase_if(born.attached_, [&](const AttachedPoint& attached) {
    return nearest_label(daughters, {attached.pixel[0], attached.pixel[1]}) != label;
  });
  return born;
}

const Result& LevelSetObject::report(double time_s) {
  const Presence& presence = region_.presence();
  const bool shows = !presence.is_missing();
  const double step_s = time_s > result_.time_s ? std::min(time_s - result_.time_s, 1.0) : usual_step_s;
  result_.time_s = time_s;
  const Assessment reported =
      as_reported(presence.assessment(), presence.evidence(), region_.expected_overlap());
  result_.status = reported.status;
  result_.confidence = reported.confidence;
  if (shows) {
    result_.mesh = restored_ ? *restored_ : outline_of(region_);
    whole_outline_ = presence.is_whole() ? result_.mesh : whole_outline_;
  } else {
    result_.mesh = whole_outline_;
    result_.mesh.vertices.colwise() += Eigen::Vector3d(presence.drift_px()[0], presence.drift_px()[1], 0);
  }
  result_.vertex_visible.assign(result_.mesh.vertices.cols(), shows);
  const float slack_px = 2 * region_.window().cell_px();
  for (int vertex = 0; restored_ && vertex < result_.mesh.vertices.cols(); ++vertex) {
    result_.vertex_visible[vertex] =
        region_.depth_px(cv::Vec2d(result_.mesh.vertices.col(vertex).data())) > -slack_px;
  }
  result_.parameters = prior_ ? prior_->parameters() : std::vector<NamedValue>();
  result_.measures = measures_.next(result_.mesh, time_s, result_.status);

  reattach_points();
  const cv::Rect2f view(-0.5F, -0.5F, mask().frame.width, mask().frame.height);
  const std::vector<TrackedPoint> earlier = std::exchange(result_.points, {});
  for (const auto& [id, pixel, offset_px, seat] : attached_) {
    const bool visible =
        shows && view.contains(cv::Point2f(pixel)) && region_.depth_px(pixel) > -offset_px - slack_px;
    result_.points.push_back({{pixel[0], pixel[1], 0}, {pixel[0], pixel[1]}, visible, id});
  }
  // No image puts back a point that the flow has let slip, so that error only grows, until it could be
  // anywhere on the object.
  constexpr double slipping = 0.2;  // Of the deformation, what the flow misses.
  slip_px_ = std::min<double>(slip_px_ + slipping * deformation_between(earlier, result_.points),
                              presence.radius_px());
  // A disc that is off by a share d of its radius has an overlap of about 1 - 1.2 d with its true self.
  update_uncertainty(
      result_, earlier, step_s,
      std::hypot(slip_px_, slack_px + (1 - region_.expected_overlap()) * presence.radius_px() / 1.2));
  return result_;
}

/// No flow links the frames around an absence, so once the object is whole again the points take their old
/// seats.
void LevelSetObject::reattach_points() {
  const Presence& presence = region_.presence();
  if (!presence.is_whole()) {
    are_points_astray_ = are_points_astray_ || presence.is_missing();
    return;
  }
  for (AttachedPoint& attached : attached_) {
    attached.pixel = are_points_astray_ ? presence.centre() + attached.seat : attached.pixel;
    attached.seat = attached.pixel - presence.centre();
  }
  are_points_astray_ = false;
}

void LevelSetObject::add_outline_points() {
  constexpr Eigen::Index most_points = 32;
  const Points vertices = outline_of(region_).vertices;
  const Eigen::Index count = std::min(most_points, vertices.cols());
  for (int id = 0; id < count; ++id) {
    const auto vertex = vertices.col(id * vertices.cols() / count);
    attached_.push_back({id, cv::Vec2d(vertex.x(), vertex.y()), 0});
  }
}

void LevelSetObject::serialise(const Archive& archive) {
  serialise_result(archive / "result", result_);
  region_.serialise(archive / "region");
  if (prior_) {
    prior_->serialise(archive / "prior");
  }
  division_.serialise(archive / "division");
  course_.serialise(archive / "course");
  measures_.serialise(archive);
  const Archive points = archive / "points";
  points.column("ids", attached_, &AttachedPoint::id);
  points.column("pixels", attached_, &AttachedPoint::pixel);
  points.column("offsets_px", attached_, &AttachedPoint::offset_px);
  points.column("seats", attached_, &AttachedPoint::seat);
  points.hint("slip_px", slip_px_);
  points.serialise("are_astray", are_points_astray_);
  serialise_mesh(archive / "whole_outline", whole_outline_);
}

}  // namespace limber::tracking

#include "trackers/level_set/subject.hpp"

#include "shapes/zero_level.hpp"
#include "trackers/labels.hpp"
#include "trackers/state/values.hpp"
#include "trackers/uncertainty.hpp"
#include "vision/imgproc.hpp"

namespace limber {
namespace {

Mesh outline_of(const Window& window, const cv::Mat1f& level) {
  Field field(Grid{.size = {level.cols, level.rows, 1}});
  std::transform(level[0], level[0] + level.total(), field.values.begin(), std::negate());
  Mesh mesh = contours(field);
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

Subject::Subject(const Shot& shot, const MarkedObject& object, const cv::Mat1w& labels,
                 const TrackerOptions& options, std::shared_ptr<const DistanceModes> modes)
    : region_(shot, object.mask, labels),
      modes_(std::move(modes)),
      watch_(object.mask),
      pixel_size_m_(options.pixel_size_m),
      measures_(pixel_size_m_) {
  result_.label = object.label;
  result_.mask = object.mask;
  result_.timings = {{"look", 0}, {"weigh", 0}, {"evolve", 0}, {"learn", 0}};
  for (const int id : object.point_ids) {
    const auto& given = std::get<Eigen::Vector2d>(options.points[id]);
    const cv::Vec2f pixel = cv::Vec2d(given.x(), given.y());
    riders_.push_back({id, pixel, std::max(-region_.depth_px(pixel), 0.F)});
  }
  if (options.points.empty()) {
    add_outline_points();
  }
  if (modes_) {
    prior_.emplace(modes_, outline_of(region_));
  }
}

void Subject::place_prior() {
  restored_.reset();
  if (const Mesh outline = outline_of(region_); !outline.segments.empty()) {
    prior_.emplace(modes_, outline);
  }
}

void Subject::propose(const Shot& shot) {
  Laps laps;
  if (prior_) {
    prior_->predict();
  }
  was_found_afresh_ = region_.propose(shot, prior_, laps);
  riders_are_astray_ = riders_are_astray_ || was_found_afresh_;
  for (Rider& rider : riders_) {
    rider.pixel = region_.follow(rider.pixel);
  }
  result_.timings = laps.all();
}

void Subject::settle(const Shot& shot, const cv::Mat1f& rivals) {
  Laps laps;
  const bool was_missing = region_.presence().is_missing() || was_found_afresh_;
  region_.settle(shot, rivals);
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
  laps.end("learn");
  result_.timings.push_back(laps.all().front());
}

void Subject::correct(const Shot& shot, const Mask& mask, const cv::Mat1w& labels) {
  riders_are_astray_ = riders_are_astray_ || (result_.mask.box & mask.box).empty();
  region_.adopt(shot, mask, labels);
  result_.mask = mask;
  if (modes_) {
    place_prior();
  }
}

void Subject::yield_to(const Subject& other) {
  const cv::Rect shared = mask().box & other.mask().box;
  if (!shared.empty()) {
    cv::Mat1b& pixels = result_.mask.pixels;
    pixels(shared - mask().box.tl()).setTo(0, other.mask().pixels(shared - other.mask().box.tl()));
  }
}

Subject Subject::daughter(const Shot& shot, int label, const std::map<int, Mask>& daughters,
                          const cv::Mat1w& labels) const {
  Subject born = *this;
  born.result_.label = label;
  born.result_.parent = result_.label;
  born.correct(shot, daughters.at(label), labels);
  born.riders_are_astray_ = false;
  born.watch_ = DivisionWatch(born.mask());
  born.measures_ = OutlineMeasures(pixel_size_m_);
  std::erase_if(born.riders_, [&](const Rider& rider) {
    return nearest_label(daughters, {rider.pixel[0], rider.pixel[1]}) != label;
  });
  return born;
}

const Result& Subject::report(double time_s) {
  const Presence& presence = region_.presence();
  const bool shows = !presence.is_missing();
  const double step_s = time_s > result_.time_s ? std::min(time_s - result_.time_s, 1.0) : 1.0 / 30;
  result_.time_s = time_s;
  result_.status = presence.status();
  result_.confidence = presence.confidence();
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

  seat_riders();
  const cv::Rect2f view(-0.5F, -0.5F, mask().frame.width, mask().frame.height);
  const std::vector<TrackedPoint> earlier = std::exchange(result_.points, {});
  for (const auto& [id, pixel, offset_px, seat] : riders_) {
    const bool visible =
        shows && view.contains(cv::Point2f(pixel)) && region_.depth_px(pixel) > -offset_px - slack_px;
    result_.points.push_back({{pixel[0], pixel[1], 0}, {pixel[0], pixel[1]}, visible, id});
  }
  update_uncertainty(result_, earlier, step_s, slack_px);
  return result_;
}

/// No flow links the frames around an absence, so once the object is whole again the points take their old
/// seats.
void Subject::seat_riders() {
  const Presence& presence = region_.presence();
  if (!presence.is_whole()) {
    riders_are_astray_ = riders_are_astray_ || presence.is_missing();
    return;
  }
  for (Rider& rider : riders_) {
    rider.pixel = riders_are_astray_ ? presence.centre() + rider.seat : rider.pixel;
    rider.seat = rider.pixel - presence.centre();
  }
  riders_are_astray_ = false;
}

void Subject::add_outline_points() {
  constexpr Eigen::Index most_points = 32;
  const Points vertices = outline_of(region_).vertices;
  const Eigen::Index count = std::min(most_points, vertices.cols());
  for (int id = 0; id < count; ++id) {
    const auto vertex = vertices.col(id * vertices.cols() / count);
    riders_.push_back({id, cv::Vec2d(vertex.x(), vertex.y()), 0});
  }
}

void Subject::keep(const Archive& archive) {
  keep_result(archive / "result", result_);
  region_.keep(archive / "region");
  if (prior_) {
    prior_->keep(archive / "prior");
  }
  watch_.keep(archive / "division");
  measures_.keep(archive);
  const Archive points = archive / "points";
  points.column("ids", riders_, &Rider::id);
  points.column("pixels", riders_, &Rider::pixel);
  points.column("offsets_px", riders_, &Rider::offset_px);
  points.column("seats", riders_, &Rider::seat);
  points.keep("are_astray", riders_are_astray_);
  keep_mesh(archive / "whole_outline", whole_outline_);
}

}  // namespace limber

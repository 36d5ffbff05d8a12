#include "trackers/level_set/region.hpp"

#include <limits>

#include "trackers/level_set/cellwise.hpp"
#include "trackers/level_set/evidence.hpp"
#include "trackers/level_set/evolution.hpp"
#include "trackers/results/labels.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

constexpr float everywhere = std::numeric_limits<float>::max();

cv::Rect with_margin(const cv::Rect& box, float margin) {
  const int pixels = static_cast<int>(margin);
  return {box.x - pixels, box.y - pixels, box.width + 2 * pixels, box.height + 2 * pixels};
}

/// A label may hold many things, such as all the cells of a binary mask, and each needs some of the grid.
double cell_budget(const Mask& mask) {
  constexpr double for_one_object = 40000;
  constexpr double for_each_piece = 4'000;
  constexpr double most = 1'000'000;
  constexpr int crumb_px = 30;
  cv::Mat numbers;
  cv::Mat1i statistics;
  cv::Mat centres;
  cv::connectedComponentsWithStats(mask.pixels, numbers, statistics, centres);
  const int pieces =
      cv::countNonZero(statistics.col(cv::CC_STAT_AREA).rowRange(1, statistics.rows) > crumb_px);
  return std::clamp(pieces * for_each_piece, for_one_object, most);
}

Detection detection_of(const Mask& mask) {
  const cv::Moments moments = cv::moments(mask.pixels, true);
  return {static_cast<float>(moments.m00),
          mask.box,
          cv::Vec2f(mask.box.x + moments.m10 / moments.m00, mask.box.y + moments.m01 / moments.m00),
          {}};
}

/// What has the object's appearance, but is apart from all that was lately on it. Once it touches, only this
/// tells them apart.
cv::Mat1b look_alikes(const cv::Mat1f& likeness, const History& trace) {
  cv::Mat1i pieces;
  std::vector<bool> is_own(cv::connectedComponents(above(likeness, 0), pieces));
  is_own.front() = true;
  for (std::size_t at = 0; at < pieces.total(); ++at) {
    if (trace.depth[0][at] > -2 || trace.extent[0][at] > 0.2F) {
      is_own[pieces[0][at]] = true;
    }
  }
  return where([&](int piece) { return !is_own[piece]; }, pieces);
}

}  // namespace

/// Its one hypothesis is the region as it would be had it started at the likest place.
class Region::OutlineSearch final : public Search {
 public:
  OutlineSearch(const Region& present, const VideoFrame& video_frame, bool is_missed)
      : present_(&present), video_frame_(&video_frame), is_missed_(is_missed) {}

  double sweep() override {
    float likeness = 0;
    std::tie(guess_, likeness) = present_->identity_.sweep(*video_frame_, is_missed_);
    return likeness;
  }

  [[nodiscard]] double present_cost() const override {
    return is_missed_ ? std::numeric_limits<double>::infinity() : present_->identity_.cost();
  }

  std::vector<double> propose() override { return {0}; }

  std::optional<double> refine(std::size_t /*hypothesis*/) override {
    Region& region = found.emplace(*present_);
    region.start_at(*video_frame_, guess_);
    StageTimer untimed;
    region.outline(*video_frame_, std::nullopt, untimed);
    const Detection detection = region.detection();
    region.identity_.examine(*video_frame_, detection);
    return region.is_missed(detection) ? std::nullopt : std::optional(region.identity_.cost());
  }

  std::optional<Region> found;

 private:
  const Region* present_;
  const VideoFrame* video_frame_;
  bool is_missed_;
  Mask guess_;
};

Region::Region(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels)
    : before_(mask.box, mask.frame, most_cells_), now_(before_) {
  adopt(video_frame, mask, labels);
}

void Region::adopt(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels) {
  presence_.marked(detection_of(mask));
  identity_.marked(video_frame, mask);
  audit_.marked(video_frame.image, mask);
  most_cells_ = cell_budget(mask);
  now_ = Window(with_margin(mask.box, reach_px()), mask.frame, most_cells_);
  const cv::Mat1b pixels = pixels_in(mask, now_.box());
  level_ = level_of(now_.coverage(pixels));
  const cv::Mat1b foreign = above(now_.coverage((labels(now_.box()) != 0) & ~pixels), 0.5F);
  movement_.carried = History::marked(depth_inside(level_));
  const auto surrounds = [reach = reach_px() / now_.cell_px()](float depth, uchar is_foreign) {
    return depth < 0 && depth > -reach && is_foreign == 0;
  };
  const vision::FlowFeatures features = now_.read(video_frame.normaliser, video_frame.image);
  keyframe_.emplace(now_, features, movement_.carried.depth, presence_.centre());
  frames_since_anchored_ = 0;
  appearance_.anchor(traits_around(features, presence_.centre()), above(level_, 0),
                     where(surrounds, movement_.carried.depth, foreign));
  move_on(video_frame, foreign, 2 * reach_px());  // Its speed is not known yet.
}

bool Region::propose(const VideoFrame& video_frame, const std::optional<ShapePrior>& prior,
                     StageTimer& timer) {
  follow_jolt(video_frame);
  outline(video_frame, prior, timer);
  const Detection found = detection();
  identity_.examine(video_frame, found);
  bool is_found_afresh = false;
  if (const bool is_gone = is_missed(found); identity_.is_doubtful(is_gone)) {
    OutlineSearch search(*this, video_frame, is_gone);
    is_found_afresh = relocaliser_.rank(search, is_gone).front().hypothesis.has_value();
    if (is_found_afresh) {
      search.found.value().relocaliser_ = relocaliser_;
      *this = std::move(search.found).value();
    }
  }
  relocaliser_.advance();
  timer.end("evolve");
  return is_found_afresh;
}

/// What fills most of the image may have jolted alone, so the object must be no less like itself there.
void Region::follow_jolt(const VideoFrame& video_frame) {
  constexpr double noticed_radii = 0.5;  // Flow copes with less.
  constexpr float about_as_like = 0.9F;
  const cv::Vec2f expected = presence_.centre() + presence_.step_px();
  if (cv::norm(video_frame.jolt_px) > noticed_radii * presence_.radius_px() && !presence_.is_missing() &&
      identity_.likeness_at(video_frame, expected + video_frame.jolt_px) >
          about_as_like * identity_.likeness_at(video_frame, expected)) {
    presence_.jolted(video_frame.jolt_px);
    background_step_px_ += video_frame.jolt_px;
  }
}

bool Region::is_missed(const Detection& detection) const {
  return !presence_.believes(detection) || identity_.is_strange();
}

/// As if the frame before had been this one, with the object at the guess.
void Region::start_at(const VideoFrame& video_frame, const Mask& guess) {
  presence_.found_again(detection_of(guess));
  background_step_px_ = {};
  before_ = Window(with_margin(guess.box, reach_px()), guess.frame, most_cells_);
  pyramid_ = vision::pyramid_of(before_.read(video_frame.normaliser, video_frame.image));
  trace_ = History::marked(depth_inside(level_of(before_.coverage(pixels_in(guess, before_.box())))));
  trace_.anchor = 0;
  is_guessed_ = true;
}

void Region::outline(const VideoFrame& video_frame, const std::optional<ShapePrior>& prior,
                     StageTimer& timer) {
  look(video_frame, timer);
  const float reach = reach_px() / now_.cell_px();
  movement_ = movement_of(pair_, trace_, presence_.is_missing() ? everywhere : reach);
  if (std::exchange(is_guessed_, false)) {  // That nothing has moved proves nothing.
    movement_.calm = 0;
  }
  renew_anchor(video_frame);
  if (!presence_.is_missing()) {
    movement_.carried.anchor.setTo(-1, look_alikes(likeness_, movement_.carried));
  }
  cv::Mat1f evidence = presence_.is_missing() ? evidence_of_return(movement_, likeness_)
                                              : evidence_of(movement_, likeness_, reach);
  if (prior && !presence_.is_missing()) {
    evidence += prior->evidence(now_);
  }
  timer.end("weigh");
  level_ = evolve(evidence, pair_.now, movement_.band);
  const cv::Rect cells = cv::boundingRect(above(level_, 0));
  claim_ = cells.empty() ? cv::Rect() : now_.to_pixels(cells);
}

void Region::settle(const VideoFrame& video_frame, const cv::Mat1f& rivals) {
  cv::Mat1b foreign(level_.size(), 0);
  if (!rivals.empty()) {
    level_ = cellwise([](float own, float rival) { return own - std::max(rival, 0.F); }, level_, rivals);
    foreign = where([](float own, float rival) { return rival > 0 && own <= 0; }, level_, rivals);
  }
  const Detection found = detection();
  History& trace = movement_.carried;
  if (!is_missed(found)) {
    presence_.seen(found);
  } else {
    presence_.missed(now_.frame());
    level_ = cv::Mat1f(level_.size(), -1);
    trace.anchor = cv::Mat1f(level_.size(), 0.F);
  }
  trace.conclude(level_);
  background_step_px_ = step_px(movement_.background, now_.to_cell(presence_.centre()));
  const Mask settled = mask();
  audit_.examine(video_frame.image, settled);
  if (presence_.assessment().status == Status::tracked && identity_.is_familiar() &&
      expected_overlap() >= parameters::assessment.least_reliability) {
    learn(foreign);
  }
  identity_.learn(video_frame, presence_, settled);
  move_on(video_frame, foreign, presence_.search_factor() * reach_px());
}

void Region::overrule(const Mask& mask, const cv::Vec2f& step_px) {
  level_ = level_of(now_.coverage(pixels_in(mask, now_.box())));
  claim_ = mask.box;
  movement_.carried = History::marked(depth_inside(level_));
  movement_.object = vision::AffineMotion::shift(before_.to_cell(-step_px) - now_.to_cell({}));
}

void Region::hide() {
  presence_.covered();
  level_ = cv::Mat1f(level_.size(), -1);
}

cv::Vec2f Region::follow(const cv::Vec2f& pixel) const {
  // What little shows of a hidden object does not tell how the whole turns or grows.
  const cv::Vec2f shift = now_.to_cell(pixel + presence_.step_px()) - before_.to_cell(pixel);
  const bool shows_well = presence_.share() > 0.6F && !claim_.empty();
  const vision::AffineMotion whole = shows_well ? movement_.object : vision::AffineMotion::shift(-shift);
  return now_.to_pixel(follow_material(before_.to_cell(pixel), whole, pair_, movement_));
}

float Region::depth_px(const cv::Vec2f& pixel) const {
  return vision::sample(trace_.depth, before_.to_cell(pixel)) * before_.cell_px();
}

float Region::reach_px() const {
  constexpr float per_radius = 0.7F;
  constexpr float least_px = 12;
  return per_radius * presence_.radius_px() + least_px;
}

std::vector<vision::PixelFeatures> Region::traits_around(const vision::FlowFeatures& features,
                                                         const cv::Vec2f& centre) const {
  return traits_of(features, now_.to_cell(centre), presence_.radius_px() / now_.cell_px());
}

void Region::look(const VideoFrame& video_frame, StageTimer& timer) {
  now_ = before_.moved(presence_.step_px());
  const float cell_px = now_.cell_px();
  const cv::Vec2f shift = cv::Point2f(now_.box().tl() - before_.box().tl());
  const vision::FlowPyramid pyramid =
      vision::pyramid_of(now_.read(video_frame.normaliser, video_frame.image));
  pair_ = {pyramid_.front(),
           vision::planes_of(pyramid.front()),
           {},
           {},
           (shift - presence_.step_px()) / cell_px,
           (shift - background_step_px_) / cell_px};
  const auto flow_back = [&] {
    pair_.backward =
        vision::optical_flow(pyramid, pyramid_, std::array{pair_.background_guess, pair_.object_guess});
  };
  const auto flow_forward_and_classify = [&] {
    pair_.forward =
        vision::optical_flow(pyramid_, pyramid, std::array{-pair_.background_guess, -pair_.object_guess}, 1);
    traits_ = traits_around(pyramid.front(), presence_.centre() + presence_.step_px());
    // The band is not known yet, so the classifier covers a little more than it is expected to.
    const auto margin = static_cast<float>(1.2 * reach_px() / cell_px + cv::norm(pair_.object_guess));
    likeness_ =
        appearance_.log_odds(traits_, above(trace_.depth, presence_.is_missing() ? -everywhere : -margin));
  };
  cv::parallel_for_(cv::Range(0, 2), [&](const cv::Range& jobs) {
    for (int job = jobs.start; job < jobs.end; ++job) {
      job == 0 ? flow_back() : flow_forward_and_classify();
    }
  });
  timer.end("look");
}

/// Only when all is calm: otherwise the mismatch between frames is too large to tell a true likeness by.
void Region::renew_anchor(const VideoFrame& video_frame) {
  constexpr int least_frames = 12;
  constexpr float least_calm = 0.2F;
  if (++frames_since_anchored_ < least_frames || movement_.calm < least_calm || presence_.is_missing() ||
      !keyframe_) {
    return;
  }
  const Window window = keyframe_->window_at(presence_.centre() + presence_.step_px());
  const cv::Mat1f depth =
      keyframe_->recognise(window.read(video_frame.normaliser, video_frame.image), movement_.rim_noise);
  if (depth.empty()) {
    return;
  }
  // The flow can also stretch the mask over a twin that has come close.
  constexpr double least_carried_share = 0.85;
  const History marked = History::marked(depth).moved(window, now_);
  if (cv::mean(above(movement_.carried.depth, 0), above(marked.depth, 0))[0] > 255 * least_carried_share) {
    movement_.carried.anchor = marked.anchor;
    movement_.carried.depth = marked.depth;
    frames_since_anchored_ = 0;
  }
}

/// The step over the frame by which `motion` brought a cell here.
cv::Vec2f Region::step_px(const vision::AffineMotion& motion, const cv::Vec2f& cell) const {
  return now_.to_pixel(cell) - before_.to_pixel(motion.source_of(cell));
}

Detection Region::detection() const {
  const cv::Mat1b inside = above(level_, 0);
  const cv::Moments moments = cv::moments(inside, true);
  if (moments.m00 == 0) {
    return {};
  }
  const cv::Vec2f centre(moments.m10 / moments.m00, moments.m01 / moments.m00);
  return {static_cast<float>(moments.m00) * square(now_.cell_px()),
          now_.to_pixels(cv::boundingRect(inside)),
          now_.to_pixel(centre),
          step_px(movement_.object, centre),
          1 / movement_.object.area_ratio(),
          appearance_.resemblance(traits_, inside),
          static_cast<float>(cv::mean(movement_.trust, inside)[0])};
}

/// Only from cells that are beyond doubt. What moves against the background may be a part that was missed.
void Region::learn(const cv::Mat1b& foreign) {
  constexpr float sure = 1;
  constexpr float margin = 1;
  const float reach = reach_px() / now_.cell_px();
  const auto belongs = [=](float level, float depth) { return level > sure && depth > margin; };
  const auto surrounds = [=](float level, float depth, float oddness, uchar is_foreign) {
    return level < -sure && depth < -0.5F && depth > -reach && oddness < History::odd && is_foreign == 0;
  };
  const History& trace = movement_.carried;
  appearance_.refresh(traits_, where(belongs, level_, trace.depth),
                      where(surrounds, level_, trace.depth, trace.oddness, foreign));
}

/// Keeps what the next frame needs, in a window that fits the object as it is now.
void Region::move_on(const VideoFrame& video_frame, const cv::Mat1b& foreign, float margin_px) {
  History& trace = movement_.carried;
  if (cv::countNonZero(foreign) >
      0) {  // Other objects may look just like this one, up to their blurred rims.
    cv::Mat1b rims;
    cv::dilate(foreign, rims, cv::Mat1b::ones(5, 5));
    trace.anchor =
        cellwise([](float anchor, uchar rim, float depth) { return rim != 0 && depth < -2 ? -1 : anchor; },
                 trace.anchor, rims, trace.depth);
  }
  constexpr float recent = 0.6F;
  const cv::Rect box = presence_.is_missing() ? presence_.expected_box()
                                              : now_.to_pixels(cv::boundingRect(above(trace.extent, recent)));
  before_ = Window(with_margin(box, margin_px), now_.frame(), most_cells_);
  pyramid_ = vision::pyramid_of(before_.read(video_frame.normaliser, video_frame.image));
  trace_ = trace.moved(now_, before_);
}

void Region::serialise(const Archive& archive) {
  archive.serialise("most_cells", most_cells_);
  archive.require(most_cells_ > 0, "most_cells");
  before_.serialise(archive);
  before_.serialise_appearance(archive, pyramid_);
  before_.serialise_map(archive, "depth", trace_.depth);
  before_.serialise_map(archive, "belief", trace_.belief);
  before_.serialise_map(archive, "anchor", trace_.anchor);
  before_.serialise_map(archive, "oddness", trace_.oddness);
  before_.serialise_map(archive, "extent", trace_.extent);
  appearance_.serialise(archive);
  keyframe_.value().serialise(archive / "keyframe");
  archive.hint("frames_since_anchored", frames_since_anchored_);
  audit_.serialise(archive / "audit");
  presence_.serialise(archive / "presence");
  identity_.serialise(archive / "identity");
  relocaliser_.serialise(archive / "recovery");
  archive.serialise("background_step_px", background_step_px_);
}

}  // namespace limber::tracking

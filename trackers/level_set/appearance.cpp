#include "trackers/level_set/appearance.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include "core/archive.hpp"

namespace limber::tracking {
namespace {

constexpr float steps_per_radius = 24;  // Of the first two traits, which tell a place.

cv::Mat box_mean(const cv::Mat& image, int side) {
  cv::Mat mean;
  cv::blur(image, mean, {side, side});
  return mean;
}

/// A coarse histogram of the colour traits.
class Palette {
 public:
  void add(const vision::PixelFeatures& cell) {
    const auto hue = [](int value) { return std::clamp((value - 128 + 6 + 12 * 4) / 12, 0, side - 1); };
    ++counts_[(cell[2] * side / 256 * side + hue(cell[3])) * side + hue(cell[4])];
    ++total_;
  }

  /// The Bhattacharyya coefficient.
  [[nodiscard]] float overlap(const Palette& other) const {
    float sum = 0;
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) {
      sum += std::sqrt(counts_[bin] * other.counts_[bin]);
    }
    return std::min(sum / std::sqrt(std::max(total_ * other.total_, 1.F)), 1.F);
  }

 private:
  static constexpr int side = 9;
  std::array<float, side * side * side> counts_{};
  float total_ = 0;
};

}  // namespace

std::vector<vision::PixelFeatures> traits_of(const vision::FlowFeatures& features, const cv::Vec2f& centre,
                                             float radius) {
  std::array<cv::Mat, 4> own;
  std::array<cv::Mat, 4> near;
  cv::split(features, own.data());
  cv::split(box_mean(features, 5), near.data());
  cv::Mat texture;
  cv::convertScaleAbs(own[3], texture, 3, -3 * 128);
  const auto shade_free = [lightness = cv::Mat(own[0] + 20)](const cv::Mat& colour) {
    cv::Mat ratio;
    cv::subtract(colour, 128, ratio, cv::noArray(), CV_16S);
    cv::divide(ratio, lightness, ratio, 128, CV_16S);
    ratio.convertTo(ratio, CV_8U, 1, 128);
    return ratio;
  };
  const auto place = [&](int axis) {
    cv::Mat1b line(axis == 0 ? cv::Size(features.cols, 1) : cv::Size(1, features.rows));
    for (int at = 0; at < static_cast<int>(line.total()); ++at) {
      line(at) = cv::saturate_cast<uchar>(128 + (at - centre[axis]) * steps_per_radius / radius);
    }
    return cv::repeat(line, features.rows / line.rows, features.cols / line.cols);
  };
  // The cell's own colour fills the spare places, so the forest asks about it more often.
  // clang-format off
  const std::array<cv::Mat, std::tuple_size_v<vision::PixelFeatures>> channels{
      place(0), place(1),
      own[0], own[1], own[2], shade_free(own[1]), shade_free(own[2]),
      near[0], near[1], near[2], box_mean(texture, 3), box_mean(texture, 9),
      own[0], own[1], own[2], own[0]};
  // clang-format on
  std::vector<vision::PixelFeatures> traits(features.total());
  cv::merge(channels, cv::Mat(features.size(), CV_8UC(channels.size()), traits.data()));
  return traits;
}

void Appearance::anchor(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& object,
                        const cv::Mat1b& surroundings) {
  constexpr int fewest = 100;
  constexpr int most = 1000;
  const std::size_t count = std::clamp(cv::countNonZero(object), fewest, most);
  // A correction takes the place of most of the earlier anchors, and of all that the tracker taught itself.
  const auto restart = [&](Examples& examples, const cv::Mat1b& chosen, std::size_t recent,
                           std::size_t anchored) {
    examples.recent.clear();
    draw(traits, chosen, recent, recent, examples.recent);
    draw(traits, chosen, anchored, anchored, examples.anchored);
  };
  restart(object_, object, count, 2 * count / 3);
  restart(surroundings_, surroundings, 2 * count, count / 3);
}

void Appearance::refresh(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& object,
                         const cv::Mat1b& surroundings) {
  constexpr double object_turnover = 0.1;
  constexpr double surroundings_turnover = 0.2;
  const auto renew = [&](std::vector<vision::PixelFeatures>& recent, const cv::Mat1b& chosen, double share) {
    draw(traits, chosen, static_cast<std::size_t>(share * recent.size()), recent.size(), recent);
  };
  renew(object_.recent, object, object_turnover);
  renew(surroundings_.recent, surroundings, surroundings_turnover);
}

cv::Mat1f Appearance::log_odds(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& wanted) {
  // Parts move within the object, so an example tells its place only roughly.
  const auto blurred = [&](const Examples& examples) {
    constexpr float blur_radii = 1;
    const auto blur = static_cast<int>(blur_radii * steps_per_radius);
    std::vector<vision::PixelFeatures> all = examples.anchored;
    all.insert(all.end(), examples.recent.begin(), examples.recent.end());
    for (vision::PixelFeatures& example : all) {
      for (const int place : {0, 1}) {
        example[place] = cv::saturate_cast<uchar>(example[place] + random_.uniform(-blur, blur + 1));
      }
    }
    return all;
  };
  std::vector<vision::PixelFeatures> object = blurred(object_);
  std::vector<vision::PixelFeatures> surroundings = blurred(surroundings_);
  const vision::PixelForest forest(object, surroundings, random_);
  constexpr float doubt = 0.01F;
  const float prior_odds = (object.size() + 1.F) / (surroundings.size() + 1.F);
  cv::Mat1f odds(wanted.size());
  std::transform(traits.begin(), traits.end(), wanted[0], odds[0],
                 [&](const vision::PixelFeatures& cell, uchar is_wanted) {
                   const float probability = is_wanted != 0 ? forest.probability(cell) : 0;
                   return (probability + doubt) / ((1 - probability + doubt) * prior_odds);
                 });
  cv::log(odds, odds);
  return odds;
}

float Appearance::resemblance(const std::vector<vision::PixelFeatures>& traits,
                              const cv::Mat1b& chosen) const {
  Palette known;
  for (const auto* examples : {&object_.anchored, &object_.recent}) {
    std::ranges::for_each(*examples, [&](const vision::PixelFeatures& example) { known.add(example); });
  }
  Palette seen;
  for (std::size_t at = 0; at < traits.size(); ++at) {
    if (chosen.data[at] != 0) {
      seen.add(traits[at]);
    }
  }
  return seen.overlap(known);
}

void Appearance::draw(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& chosen,
                      std::size_t count, std::size_t capacity, std::vector<vision::PixelFeatures>& examples) {
  std::vector<cv::Point> cells;
  cv::findNonZero(chosen, cells);
  for (std::size_t drawn = 0; drawn < count && !cells.empty(); ++drawn) {
    const cv::Point cell = cells[random_(cells.size())];
    const vision::PixelFeatures& example = traits[cell.y * chosen.cols + cell.x];
    if (examples.size() < capacity) {
      examples.push_back(example);
    } else {
      examples[random_(examples.size())] = example;
    }
  }
}

void Appearance::serialise(const Archive& archive) {
  archive.serialise("object/anchored", object_.anchored);
  archive.serialise("object/recent", object_.recent);
  archive.serialise("surroundings/anchored", surroundings_.anchored);
  archive.serialise("surroundings/recent", surroundings_.recent);
  archive.hint("random", random_.state);
}

}  // namespace limber::tracking

#include "vision/segmentation/graph_cut.hpp"

#include "vision/image/imgproc.hpp"
// It needs OpenCV's other headers before it.
#include <opencv2/imgproc/detail/gcgraph.hpp>

#include "vision/observation.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::vision {
namespace {

/// For each pixel, the log odds of its bin on the object against off it. `bins` count along the rows of a
/// table, over which the counts are spread.
cv::Mat1f odds_of_bins(const cv::Mat1i& bins, cv::Size table, const cv::Mat1b& object) {
  constexpr float floor = 0.03;  // Of a uniform density.
  std::array<cv::Mat1f, 2> densities{cv::Mat1f(table, 0), cv::Mat1f(table, 0)};
  for (int pixel = 0; pixel < bins.rows * bins.cols; ++pixel) {
    ++densities.at(object(pixel) != 0 ? 0 : 1)(bins(pixel));
  }
  for (cv::Mat1f& density : densities) {
    cv::GaussianBlur(density, density, {}, 1);
    cv::log(density / (cv::mean(density)[0] + 1e-9) + floor, density);
  }
  cv::Mat1f odds(bins.size());
  std::transform(bins.begin(), bins.end(), odds.begin(),
                 [&](int bin) { return densities[0](bin) - densities[1](bin); });
  return odds;
}

cv::Mat1f odds_of(const AppearanceMaps& maps, const cv::Mat1b& object) {
  constexpr double weight =
      0.75;  // Of motion and depth, whose errors spread over more pixels than those of colour.
  const ColourBins colour_bins;
  cv::Mat1i bins(object.size());
  std::transform(maps.colour.begin(), maps.colour.end(), bins.begin(),
                 [&](const cv::Vec3b& colour) { return colour_bins.of(colour); });
  std::array<ColourHistogram, 2> colours;
  for (int pixel = 0; pixel < bins.rows * bins.cols; ++pixel) {
    colours.at(object(pixel) != 0 ? 0 : 1).count(bins(pixel));
  }
  std::ranges::for_each(colours, &ColourHistogram::learn);
  cv::Mat1f odds(bins.size());
  std::transform(bins.begin(), bins.end(), odds.begin(), [&](int bin) {
    return std::log((colours[0].density()(bin) + 1) / (colours[1].density()(bin) + 1));
  });
  if (!maps.motion.empty()) {
    constexpr int half = 12;  // Bins are finest for what hardly moves.
    const auto bin_of = [&](float step) {
      return half + std::clamp(nearest_int(3 * std::asinh(step)), -half, half);
    };
    std::transform(maps.motion.begin(), maps.motion.end(), bins.begin(),
                   [&](const cv::Vec2f& step) { return bin_of(step[1]) * (2 * half + 1) + bin_of(step[0]); });
    odds += weight * odds_of_bins(bins, {2 * half + 1, 2 * half + 1}, object);
  }
  if (!maps.depth.empty()) {
    constexpr int half = 30;
    const double middle = cv::mean(maps.depth, object)[0];
    std::transform(maps.depth.begin(), maps.depth.end(), bins.begin(),
                   [&](float depth) { return half + std::clamp(nearest_int(depth - middle), -half, half); });
    odds += weight * odds_of_bins(bins, {2 * half + 1, 1}, object);
  }
  return odds;
}

/// The least sum of the odds that are gone against, and of an outline's length, which is cheap along edges.
cv::Mat1b minimum_cut(const AppearanceMaps& maps, const cv::Mat1f& odds) {
  constexpr double per_length = 12;  // In log odds, for each pixel of it.
  constexpr double along_edges = 0.02;
  const int count = odds.rows * odds.cols;
  const cv::Mat3f colour = maps.colour;
  const double usual =
      cv::norm(colour.rowRange(1, odds.rows), colour.rowRange(0, odds.rows - 1), cv::NORM_L2SQR) / count + 1;
  cv::detail::GCGraph<float> graph(count, 8 * count);
  for (int pixel = 0; pixel < count; ++pixel) {
    graph.addTermWeights(graph.addVtx(), std::max(odds(pixel), 0.0F), std::max(-odds(pixel), 0.0F));
    const cv::Point at(pixel % odds.cols, pixel / odds.cols);
    for (const cv::Point step : {cv::Point(-1, 0), {-1, -1}, {0, -1}, {1, -1}}) {
      if (const cv::Point other = at + step; cv::Rect({}, odds.size()).contains(other)) {
        const double edge = cv::norm(colour(at) - colour(other), cv::NORM_L2SQR) / (2 * usual) +
                            (maps.depth.empty() ? 0 : square(maps.depth(at) - maps.depth(other)));
        const auto weight = static_cast<float>(per_length * (std::exp(-edge) + along_edges) / cv::norm(step));
        graph.addEdges(pixel, other.y * odds.cols + other.x, weight, weight);
      }
    }
  }
  graph.maxFlow();
  cv::Mat1b object(odds.size());
  for (int pixel = 0; pixel < count; ++pixel) {
    object(pixel) = graph.inSourceSegment(pixel) ? 255 : 0;
  }
  return object;
}

}  // namespace

cv::Mat1b improved_by_cuts(const AppearanceMaps& maps, const cv::Mat1b& guess, const cv::Mat1b& sure,
                           const cv::Mat1b& banned, double most_pixels) {
  constexpr int rounds = 2;
  constexpr float certain = 1e4;
  const cv::Rect box = cv::boundingRect(guess);
  const cv::Rect window =
      grown(box, nearest_int(0.4 * std::max(box.width, box.height)) + 8) & cv::Rect({}, guess.size());
  const double scale = std::min(std::sqrt(most_pixels / window.area()), 1.0);
  const cv::Size size(std::max(nearest_int(scale * window.width), 2),
                      std::max(nearest_int(scale * window.height), 2));
  const AppearanceMaps near = maps.part(window, size);
  const auto small = [&](const cv::Mat1b& mask) {
    cv::Mat1b part;
    cv::resize(mask(window), part, size, 0, 0, cv::INTER_AREA);
    return part;
  };
  cv::Mat1b object = small(guess) > 127;
  for (int round = 0; round < rounds; ++round) {
    cv::Mat1f odds = odds_of(near, object);
    odds.setTo(-certain, small(banned) > 127);
    odds.setTo(certain, small(sure) > 0);
    object = minimum_cut(near, odds);
  }
  cv::resize(object, object, window.size());
  cv::Mat1b mask = sure.clone();
  mask(window).setTo(255, (object > 127) & ~banned(window));
  return mask;
}

}  // namespace limber::vision

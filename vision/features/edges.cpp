#include "vision/features/edges.hpp"

#include <opencv2/imgproc.hpp>

namespace limber::vision {
namespace {

cv::Mat central_difference(const cv::Mat& image, int along_u, int along_v) {
  cv::Mat result;
  cv::Sobel(image, result, CV_32F, along_u, along_v, 1, 0.5, 0, cv::BORDER_REPLICATE);
  return result;
}

/// The equation (hold - Laplacian) flow = pull, with no flux through the sides.
struct FlowEquation {
  cv::Mat1f hold;
  cv::Mat2f pull;

  /// Calls `visit` with the residual of each pixel and its weight, in the order of a chessboard's colours.
  template <typename Visit>
  void for_each_residual(const cv::Mat2f& flow, Visit visit) const {
    for (int colour = 0; colour < 2; ++colour) {
      for (int v = 0; v < flow.rows; ++v) {
        const cv::Vec2f* above = flow[std::max(v - 1, 0)];
        const cv::Vec2f* row = flow[v];
        const cv::Vec2f* below = flow[std::min(v + 1, flow.rows - 1)];
        for (int u = (v + colour) % 2; u < flow.cols; u += 2) {
          const float weight = hold(v, u) + 4;
          const cv::Vec2f around =
              above[u] + below[u] + row[std::max(u - 1, 0)] + row[std::min(u + 1, flow.cols - 1)];
          visit(v, u, pull(v, u) + around - weight * row[u], weight);
        }
      }
    }
  }

  /// One multigrid V-cycle. Plain relaxation would need as many sweeps as the image has pixels.
  void improve(cv::Mat2f& flow) const {
    if (flow.total() == 1) {
      flow(0, 0) = pull(0, 0) / std::max(hold(0, 0), 1e-12F);
      return;
    }
    const auto relax = [&](int v, int u, const cv::Vec2f& residual, float weight) {
      flow(v, u) += residual / weight;
    };
    for_each_residual(flow, relax);
    const cv::Size half((flow.cols + 1) / 2, (flow.rows + 1) / 2);
    FlowEquation coarse{cv::Mat1f::zeros(half), cv::Mat2f::zeros(half)};
    for_each_residual(flow, [&](int v, int u, const cv::Vec2f& residual, float /*weight*/) {
      coarse.hold(v / 2, u / 2) += hold(v, u);
      coarse.pull(v / 2, u / 2) += residual;
    });
    cv::Mat2f correction = cv::Mat2f::zeros(half);
    coarse.improve(correction);
    cv::resize(correction, correction, half * 2);
    flow += correction(cv::Rect({}, flow.size()));
    for_each_residual(flow, relax);
  }
};

}  // namespace

cv::Mat1f edge_map(const cv::Mat& image, double blur_px) {
  cv::Mat blurred;
  image.convertTo(blurred, CV_32F);
  cv::GaussianBlur(blurred, blurred, {}, blur_px, blur_px, cv::BORDER_REPLICATE);
  const cv::Mat along_u = central_difference(blurred, 1, 0);
  const cv::Mat along_v = central_difference(blurred, 0, 1);
  cv::Mat1f edges;
  cv::transform(along_u.mul(along_u) + along_v.mul(along_v), edges, cv::Mat1f::ones(1, image.channels()));
  cv::sqrt(edges, edges);
  // Rounding leaves slopes in a flat image, which must not be taken for its strongest edges.
  const double strongest = cv::norm(edges, cv::NORM_INF);
  edges *= strongest > 1e-5 * cv::norm(blurred, cv::NORM_INF) ? 1 / strongest : 0;
  return edges;
}

cv::Mat2f gradient_vector_flow(const cv::Mat1f& edges, float smoothness) {
  constexpr int cycles = 6;
  const cv::Mat along_u = central_difference(edges, 1, 0);
  const cv::Mat along_v = central_difference(edges, 0, 1);
  FlowEquation equation;
  equation.hold = (along_u.mul(along_u) + along_v.mul(along_v)) / smoothness;
  cv::merge(std::vector<cv::Mat>{along_u.mul(equation.hold), along_v.mul(equation.hold)}, equation.pull);
  cv::Mat2f flow = cv::Mat2f::zeros(edges.size());
  for (int cycle = 0; cycle < cycles; ++cycle) {
    equation.improve(flow);
  }
  return flow;
}

}  // namespace limber::vision

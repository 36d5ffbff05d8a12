#include "vision/flow/refinement.hpp"

#include <opencv2/core.hpp>
#include <vector>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"

namespace limber::vision {
namespace {

/// Robust constancy of the looks plus total variation of the flow (Brox et al. 2004), linearised once.
/// Every array is the image row after row, with a spare row at each end; links across the border are 0.
class FlowEquations {
 public:
  FlowEquations(const Planes& from, const Planes& warped, const Flow& flow)
      : width_(flow.cols),
        count_(static_cast<int>(flow.total())),
        store_(array_count * (count_ + 2 * width_)) {
    const cv::Vec2f* steps = flow[0];
    for (int at = 0; at < count_; ++at) {
      (*this)[u][at] = (*this)[u0][at] = steps[at][0];
      (*this)[v][at] = (*this)[v0][at] = steps[at][1];
    }
    constexpr float brightness_weight = 1.5F;
    for (std::size_t channel = 0; channel < from.size(); ++channel) {
      add_channel(from[channel][0], warped[channel][0], channel == 0 ? brightness_weight : 1);
    }
    ignore_unseen(flow);
    constexpr float over_relaxation = 1.7F;
    for (int x = 0; x <= width_; x += 2) {
      (*this)[rates][x] = over_relaxation;
    }
  }

  LIMBER_VECTORISED void reweigh() {
    constexpr float smoothness = 1;
    constexpr float flat = 20;     // Squared gradients below this are mostly noise.
    constexpr float edge = 600;    // Above this, the flow may well jump.
    constexpr float soft = 0.01F;  // Rounds off the corner of each absolute value.
    auto& a = *this;
    const int width = width_;
    const int count = count_;
#pragma GCC ivdep
    for (int at = 0; at < count; ++at) {
      const float change = square(a[u][at + 1] - a[u][at]) + square(a[v][at + 1] - a[v][at]) +
                           square(a[u][at + width] - a[u][at]) + square(a[v][at + width] - a[v][at]);
      a[right][at] = a[down][at] =
          smoothness / std::sqrt((change + soft) * (1 + (a[xx][at] + a[yy][at]) / edge));
    }
    for (int at = width - 1; at < count; at += width) {
      a[right][at] = 0;
    }
    std::fill_n(a[down] + count - width, width, 0.F);
#pragma GCC ivdep
    for (int at = 0; at < count; ++at) {
      const float du = a[u][at] - a[u0][at];
      const float dv = a[v][at] - a[v0][at];
      const float scale = 1 / (a[xx][at] + a[yy][at] + flat);
      const float error = std::abs(a[tt][at] + du * (2 * a[xt][at] + du * a[xx][at] + 2 * dv * a[xy][at]) +
                                   dv * (2 * a[yt][at] + dv * a[yy][at]));
      const float weight = scale / std::sqrt(error * scale + soft);
      const float links = a[right][at] + a[right][at - 1] + a[down][at] + a[down][at - width] + 1e-6F;
      a[coupling][at] = weight * a[xy][at];
      a[pull_u][at] = weight * (a[xx][at] * a[u0][at] + a[xy][at] * a[v0][at] - a[xt][at]);
      a[pull_v][at] = weight * (a[xy][at] * a[u0][at] + a[yy][at] * a[v0][at] - a[yt][at]);
      a[give_u][at] = 1 / (weight * a[xx][at] + links);
      a[give_v][at] = 1 / (weight * a[yy][at] + links);
    }
  }

  /// Each pass trails the one before by a row, so the rows that they all need stay in the cache.
  void relax(int passes) {
    const int rows = count_ / width_;
    for (int lead = 0; lead < rows + passes; ++lead) {
      for (int pass = std::max(lead - rows + 1, 0); pass < std::min(passes, lead + 1); ++pass) {
        relax_row((lead - pass) * width_, lead % 2);
      }
    }
  }

  void write(Flow& flow) {
    cv::Vec2f* steps = flow[0];
    for (int at = 0; at < count_; ++at) {
      steps[at] = {(*this)[u][at], (*this)[v][at]};
    }
  }

 private:
  // The flow and its start; the sums of products of the derivatives by x, y and time; the weights of the
  // links to the neighbours; each pixel's equations; and one row of rates and results.
  // clang-format off
  enum Array { u, v, u0, v0, xx, xy, yy, xt, yt, tt, right, down, coupling, pull_u, pull_v, give_u, give_v,
               rates, row_u, row_v, array_count };
  // clang-format on

  float* operator[](Array array) {
    return store_.data() + static_cast<std::ptrdiff_t>(array) * (count_ + 2 * width_) + width_;
  }

  LIMBER_VECTORISED void add_channel(const float* from, const float* warped, float weight) {
    auto& a = *this;
    const int width = width_;
    const int end = count_ - width;
#pragma GCC ivdep
    for (int at = width; at < end; ++at) {
      const float x = weight * (from[at + 1] - from[at - 1] + warped[at + 1] - warped[at - 1]) / 4;
      const float y =
          weight * (from[at + width] - from[at - width] + warped[at + width] - warped[at - width]) / 4;
      const float t = weight * (warped[at] - from[at]);
      a[xx][at] += x * x;
      a[xy][at] += x * y;
      a[yy][at] += y * y;
      a[xt][at] += x * t;
      a[yt][at] += y * t;
      a[tt][at] += t * t;
    }
  }

  /// Over-relaxes every other pixel, as on a chequerboard. The whole row is computed, which vectorises.
  LIMBER_VECTORISED void relax_row(int start, int parity) {
    auto& a = *this;
    const int width = width_;
#pragma GCC ivdep
    for (int x = 0; x < width; ++x) {
      const int at = start + x;
      const auto around = [&](const float* values) {
        return a[right][at] * values[at + 1] + a[right][at - 1] * values[at - 1] +
               a[down][at] * values[at + width] + a[down][at - width] * values[at - width];
      };
      const float rate = a[rates][x + parity];
      const float best_u = (around(a[u]) + a[pull_u][at] - a[coupling][at] * a[v][at]) * a[give_u][at];
      const float new_u = a[u][at] + rate * (best_u - a[u][at]);
      const float best_v = (around(a[v]) + a[pull_v][at] - a[coupling][at] * new_u) * a[give_v][at];
      a[row_v][x] = a[v][at] + rate * (best_v - a[v][at]);
      a[row_u][x] = new_u;
    }
    std::copy_n(a[row_u], width, a[u] + start);
    std::copy_n(a[row_v], width, a[v] + start);
  }

  /// Pixels on the border, and those that leave the image, follow their neighbours.
  void ignore_unseen(const Flow& flow) {
    const cv::Rect2f seen(0, 0, flow.cols - 1, flow.rows - 1);
    for (int y = 0; y < flow.rows; ++y) {
      const cv::Vec2f* steps = flow[y];
      for (int x = 0; x < width_; ++x) {
        if (x == 0 || x == width_ - 1 || !seen.contains(cv::Point2f(x + steps[x][0], y + steps[x][1]))) {
          for (const Array term : {xx, xy, yy, xt, yt, tt}) {
            (*this)[term][y * width_ + x] = 0;
          }
        }
      }
    }
  }

  int width_;
  int count_;
  std::vector<float> store_;
};

}  // namespace

void refine_flow(const FlowFeatures& from, const FlowFeatures& to, Flow& flow) {
  constexpr int reweighings = 3;
  constexpr int sweeps = 3;
  FlowEquations equations(planes_of(from), warped_planes(to, flow), flow);
  for (int round = 0; round < reweighings; ++round) {
    equations.reweigh();
    equations.relax(2 * sweeps);
  }
  equations.write(flow);
}

}  // namespace limber::vision

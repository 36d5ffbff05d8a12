#include "vision/flow/patch_search.hpp"

#include <opencv2/core.hpp>

#include "vision/image/lanes.hpp"

namespace limber::vision {
namespace {

constexpr int patch_side = 8;
constexpr int patch_stride = 4;
constexpr int search_border = 12;

cv::Point rounded(const cv::Vec2f& step) {
  return {cvRound(step[0]), cvRound(step[1])};
}

/// The sum over the channels of the absolute difference, for four pixels.
cv::v_float32x4 errors_of_four(const uchar* one, const uchar* other) {
  const cv::v_uint8x16 differences = cv::v_absdiff(cv::v_load(one), cv::v_load(other));
  return cv::v_cvt_f32(cv::v_reinterpret_as_s32(cv::v_dotprod_expand(differences, cv::v_setall_u8(1))));
}

/// PatchMatch (Barnes et al. 2009) on a grid, with a charge for differing from the neighbours.
class PatchGrid {
 public:
  PatchGrid(const FlowFeatures& from, const FlowFeatures& to, const Flow& flow)
      : from_(from),
        steps_((from.rows - patch_side + patch_stride - 1) / patch_stride + 1,
               (from.cols - patch_side + patch_stride - 1) / patch_stride + 1),
        inherited_(steps_.size()),
        costs_(steps_.size()) {
    cv::copyMakeBorder(to, to_, search_border, search_border, search_border, search_border,
                       cv::BORDER_REPLICATE);
    for (int row = 0; row < steps_.rows; ++row) {
      for (int column = 0; column < steps_.cols; ++column) {
        const cv::Point at = corner(row, column);
        inherited_(row, column) = flow(at + cv::Point(patch_side / 2, patch_side / 2));
        steps_(row, column) = rounded(inherited_(row, column));
        costs_(row, column) = cost(at, steps_(row, column));
      }
    }
  }

  void sweep(bool backwards, std::span<const cv::Vec2f> guesses, int reach) {
    for (int row = 0; row < steps_.rows; ++row) {
      for (int column = 0; column < steps_.cols; ++column) {
        improve(backwards ? steps_.rows - 1 - row : row, backwards ? steps_.cols - 1 - column : column,
                guesses, reach);
      }
    }
  }

  /// Each pixel takes the steps of the patches that cover it, as far as they explain its own colour.
  void spread(Flow& flow) const {
    const cv::v_float32x4 noise = cv::v_setall_f32(6);
    std::array<cv::Mat1f, 3> sums;  // Of the weighted steps along x and y, and of the weights.
    for (cv::Mat1f& sum : sums) {
      sum = cv::Mat1f::zeros(flow.size());
    }
    for (int row = 0; row < steps_.rows; ++row) {
      for (int column = 0; column < steps_.cols; ++column) {
        const cv::Point at = corner(row, column);
        const cv::Vec2f step = fine_step(row, column);
        const std::array votes{cv::v_setall_f32(step[0]), cv::v_setall_f32(step[1]), cv::v_setall_f32(1)};
        const std::array totals{&sums[0](at), &sums[1](at), &sums[2](at)};
        const uchar* source = from_(at).val;
        const uchar* target = target_of(at, steps_(row, column));
        for (int y = 0, width = flow.cols; y < patch_side; ++y, source += from_.step, target += to_.step) {
          for (int x = 0; x < patch_side; x += 4) {
            const cv::v_float32x4 error = lanes::v_add(noise, errors_of_four(source + 4 * x, target + 4 * x));
            const cv::v_float32x4 weight =
                lanes::v_div(votes[2], lanes::v_mul(lanes::v_mul(error, error), error));
            for (std::size_t sum = 0; sum < totals.size(); ++sum) {
              float* total = totals[sum] + y * width + x;
              cv::v_store(total, cv::v_muladd(votes[sum], weight, cv::v_load(total)));
            }
          }
        }
      }
    }
    cv::merge(std::array<cv::Mat, 2>{sums[0] / sums[2], sums[1] / sums[2]}, flow);
  }

 private:
  [[nodiscard]] cv::Point corner(int row, int column) const {
    return {std::min(column * patch_stride, from_.cols - patch_side),
            std::min(row * patch_stride, from_.rows - patch_side)};
  }

  [[nodiscard]] const uchar* target_of(cv::Point at, cv::Point step) const {
    return to_(std::clamp(at.y + step.y + search_border, 0, to_.rows - patch_side),
               std::clamp(at.x + step.x + search_border, 0, to_.cols - patch_side))
        .val;
  }

  [[nodiscard]] int cost(cv::Point at, cv::Point step) const {
    const uchar* source = from_(at).val;
    const uchar* target = target_of(at, step);
    int sum = 0;
    for (int y = 0; y < patch_side; ++y, source += from_.step, target += to_.step) {
#pragma GCC unroll 1  // Left as a loop, it becomes one instruction for 16 bytes.
      for (int byte = 0; byte < 4 * patch_side; ++byte) {
        sum += std::abs(source[byte] - target[byte]);
      }
    }
    return sum;
  }

  void improve(int row, int column, std::span<const cv::Vec2f> guesses, int reach) {
    constexpr int charge_per_px = 12;
    constexpr int most_charged_px = 6;
    const cv::Point at = corner(row, column);
    const std::array neighbours{
        steps_(row, std::max(column - 1, 0)), steps_(row, std::min(column + 1, steps_.cols - 1)),
        steps_(std::max(row - 1, 0), column), steps_(std::min(row + 1, steps_.rows - 1), column)};
    const auto charge = [&](cv::Point step) {
      int sum = 0;
      for (const cv::Point& other : neighbours) {
        sum += std::min(std::abs(step.x - other.x) + std::abs(step.y - other.y), most_charged_px);
      }
      return charge_per_px * sum;
    };
    cv::Point& best = steps_(row, column);
    int& best_cost = costs_(row, column);
    int least = best_cost + charge(best);
    const auto attempt = [&](cv::Point step) {
      if (step == best) {
        return;
      }
      const int mismatch = cost(at, step);
      if (mismatch < least && mismatch + charge(step) < least) {
        least = mismatch + charge(step);
        best = step;
        best_cost = mismatch;
      }
    };
    for (auto step = neighbours.begin(); step != neighbours.end(); ++step) {
      if (std::find(neighbours.begin(), step, *step) == step) {
        attempt(*step);
      }
    }
    for (const cv::Vec2f& guess : guesses) {
      attempt(rounded(guess));
    }
    for (int radius = reach; radius > 1; radius /= 2) {
      for (int draw = 0; draw < 2; ++draw) {
        const unsigned bits = random_.next();
        const auto within = [&](unsigned part) {
          return static_cast<int>((part & 0xFFFFU) * (2 * radius + 1) >> 16U) - radius;
        };
        attempt(best + cv::Point(within(bits), within(bits >> 16U)));
      }
    }
    for (const cv::Point& nudge : {cv::Point(1, 0), cv::Point(-1, 0), cv::Point(0, 1), cv::Point(0, -1)}) {
      attempt(best + nudge);
    }
  }

  /// A step that the search only confirmed keeps the fraction that it came with.
  [[nodiscard]] cv::Vec2f fine_step(int row, int column) const {
    const cv::Vec2f whole(steps_(row, column).x, steps_(row, column).y);
    const cv::Vec2f change = whole - inherited_(row, column);
    return std::max(std::abs(change[0]), std::abs(change[1])) < 0.75F ? inherited_(row, column) : whole;
  }

  FlowFeatures from_;
  FlowFeatures to_;
  cv::Mat_<cv::Point> steps_;
  Flow inherited_;
  cv::Mat1i costs_;
  cv::RNG random_;
};

}  // namespace

void search_patches(const FlowFeatures& from, const FlowFeatures& to, std::span<const cv::Vec2f> guesses,
                    int reach, Flow& flow) {
  if (std::min(from.rows, from.cols) < patch_side) {
    return;
  }
  PatchGrid grid(from, to, flow);
  grid.sweep(false, guesses, reach);
  grid.sweep(true, {}, reach);
  grid.spread(flow);
}

}  // namespace limber::vision

#include "trackers/learning/feature_maps.hpp"

#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"
#include "shapes/dense.hpp"
#include "shapes/parametric/eigenmodes.hpp"

namespace limber::tracking {
namespace {

constexpr double cells_per_radius = 55;
constexpr int patches_around = 240;  // In each image.

/// A filter's responses to the patches that start at `corner` and at the cells to its right. They share each
/// load of the filter.
LIMBER_VECTORISED void respond_along_row(const float* filter, const float* corner, int stride,
                                         float* responses) {
  using Quad = float __attribute__((vector_size(4 * sizeof(float))));
  constexpr int row_size = 3 * FeatureMaps::side;
  std::array<Quad, FeatureMaps::Responses::RowsAtCompileTime> sums{};
  for (int row = 0; row < FeatureMaps::side; ++row) {
    for (int at = 0; at < row_size; at += 4) {
      Quad weights;
      std::memcpy(&weights, filter + row * row_size + at, sizeof(Quad));
#pragma GCC unroll 9
      for (std::size_t shift = 0; shift < sums.size(); ++shift) {
        Quad features;
        std::memcpy(&features, corner + row * stride + at + 3 * shift, sizeof(Quad));
        sums[shift] += weights * features;
      }
    }
  }
  for (const Quad& sum : sums) {
    *responses++ = sum[0] + sum[1] + sum[2] + sum[3] + filter[FeatureMaps::patch_size];
  }
}

cv::Mat3f features_of(const cv::Mat1f& grey) {
  constexpr float faint = 2;  // In grey levels from cell to cell.
  cv::Mat1f along_u;
  cv::Mat1f along_v;
  cv::Mat1f steepness;
  cv::Mat1f usual;
  cv::Sobel(grey, along_u, CV_32F, 1, 0, 3, 1.0 / 8);
  cv::Sobel(grey, along_v, CV_32F, 0, 1, 3, 1.0 / 8);
  cv::magnitude(along_u, along_v, steepness);
  cv::blur(steepness, usual, {9, 9});
  cv::Mat3f features(grey.size());
  for (int at = 0, count = static_cast<int>(grey.total()); at < count; ++at) {
    features[0][at] = cv::Vec3f(along_u[0][at], along_v[0][at], steepness[0][at]) *
                      (1 / (usual[0][at] + steepness[0][at] / 2 + faint));
  }
  return features;
}

}  // namespace

FeatureMaps::FeatureMaps(cv::Mat1b grey, const Eigen::Affine2d& pose, const Eigen::Matrix2Xd& landmarks) {
  constexpr double margin = (side / 2.0 + search_cells + 2) * (1 << (level_count - 1));
  constexpr double most_cells = 1000;
  to_pixels_ = pose * Eigen::Scaling(1.0 / cells_per_radius);
  const Eigen::Matrix2Xd cells = to_pixels_.inverse() * landmarks;
  const Eigen::Array2d extent =
      (cells.rowwise().maxCoeff() - cells.rowwise().minCoeff()).array().min(most_cells) + 2 * margin;
  to_pixels_.translate(cells.rowwise().minCoeff() - Eigen::Vector2d::Constant(margin));

  Eigen::Affine2d to_source = to_pixels_;
  if (const double zoom = 1 / to_pixels_.linear().col(0).norm();
      zoom < 0.7 && zoom * std::min(grey.cols, grey.rows) > 1) {
    cv::resize(grey, grey, {}, zoom, zoom, cv::INTER_AREA);
    to_source.prescale(zoom).pretranslate(Eigen::Vector2d::Constant((zoom - 1) / 2));
  }
  const cv::Matx23d terms(to_source(0, 0), to_source(0, 1), to_source(0, 2), to_source(1, 0), to_source(1, 1),
                          to_source(1, 2));
  cv::Mat1b upright;
  cv::warpAffine(grey, upright, terms, {nearest_int(extent[0]), nearest_int(extent[1])},
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  cv::Mat1f level = upright;
  for (cv::Mat3f& features : levels_) {
    features = features_of(level);
    cv::pyrDown(level, level);
  }
}

Eigen::VectorXf FeatureMaps::patch(int level, const Eigen::Vector2d& cell) const {
  Eigen::VectorXf numbers(patch_size);
  cv::Mat3f window(side, side, reinterpret_cast<cv::Vec3f*>(numbers.data()));
  cv::warpAffine(levels_[level], window,
                 cv::Matx23d(1, 0, cell.x() - side / 2.0, 0, 1, cell.y() - side / 2.0), window.size(),
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  return numbers;
}

FeatureMaps::Responses FeatureMaps::responses(int level, const float* filter, cv::Point cell) const {
  const cv::Mat3f& features = levels_[level];
  const cv::Point corner = cell - cv::Point(1, 1) * (search_cells + side / 2);
  const cv::Rect needed(corner, cv::Size(1, 1) * (2 * search_cells + side));
  Responses found = Responses::Zero();
  if ((needed & cv::Rect({}, features.size())) != needed) {
    return found;
  }
  for (int v = 0; v < found.cols(); ++v) {
    respond_along_row(filter, features(corner.y + v, corner.x).val, 3 * features.cols, &found(0, v));
  }
  return found;
}

Eigen::Affine2d pose_of(const Points& mean, const Eigen::Matrix2Xd& landmarks) {
  Points targets = Points::Zero(3, landmarks.cols());
  targets.topRows<2>() = landmarks;
  const Eigen::Affine3d map = shapes::similarity(mean, targets, 2);
  Eigen::Affine2d pose = Eigen::Affine2d::Identity();
  pose.translation() = map.translation().head<2>();
  if (map.linear().col(0).norm() > 1e-3) {
    pose.linear() = map.linear().topLeftCorner<2, 2>();
  }
  return pose;
}

FilterLearner::FilterLearner(Points mean) : mean_(std::move(mean)) {
  constexpr int size = FeatureMaps::patch_size;
  sums_.fill({Eigen::MatrixXd::Zero(size, mean_.cols()), Eigen::VectorXd::Zero(size),
              Eigen::MatrixXd::Zero(size, size)});
}

void FilterLearner::add(const cv::Mat1b& grey, const Eigen::Matrix2Xd& landmarks) {
  const FeatureMaps maps(grey, pose_of(mean_, landmarks), landmarks);
  for (int level = 0; level < FeatureMaps::level_count; ++level) {
    const Eigen::Matrix2Xd cells = maps.to_pixels(level).inverse() * landmarks;
    Sums& sums = sums_[level];
    for (Eigen::Index index = 0; index < cells.cols(); ++index) {
      sums.on_landmarks.col(index) += maps.patch(level, cells.col(index)).cast<double>();
    }
    Eigen::MatrixXd around(patches_around, FeatureMaps::patch_size);
    for (auto row : around.rowwise()) {
      const double u = random_.uniform(-1.0, 1.0);
      const Eigen::Vector2d offset =
          FeatureMaps::search_cells * Eigen::Vector2d(u, random_.uniform(-1.0, 1.0));
      row = maps.patch(level, cells.col(random_.uniform(0, static_cast<int>(cells.cols()))) + offset)
                .cast<double>();
    }
    sums.around += around.colwise().sum();
    sums.products += shapes::inner_products(around, around);
  }
  ++pictures_;
}

std::vector<Eigen::MatrixXf> FilterLearner::filters() const {
  constexpr double ridge = 3;  // In mean variances.
  const double count = 1.0 * pictures_ * patches_around;
  std::vector<Eigen::MatrixXf> levels;
  for (const auto& [on_landmarks, around, products] : sums_) {
    const Eigen::VectorXd usual = around / count;
    Eigen::MatrixXd covariance = products / count - usual * usual.transpose();
    covariance.diagonal().array() += ridge * covariance.diagonal().mean() + 1e-6;
    const Eigen::MatrixXd own = (on_landmarks / pictures_).colwise() - usual;
    Eigen::MatrixXd weights = shapes::solve_positive(covariance, own);
    weights.array().rowwise() /= weights.cwiseProduct(own).colwise().sum().array().max(1e-6);
    Eigen::MatrixXf& level = levels.emplace_back(FeatureMaps::filter_size, own.cols());
    level << weights.cast<float>(), -shapes::inner_products(usual, weights).cast<float>();
  }
  return levels;
}

}  // namespace limber::tracking

#include "vision/flow/flow_features.hpp"

#include <opencv2/imgproc.hpp>

#include "vision/image/lanes.hpp"

namespace limber::vision {
namespace {

void add_detail(FlowFeatures& features) {
  cv::Mat1b brightness;
  cv::Mat1b blurred;
  cv::extractChannel(features, brightness, 0);
  cv::blur(brightness, blurred, {5, 5});
  cv::addWeighted(brightness, 2, blurred, -2, 128, blurred);
  cv::insertChannel(blurred, features, 3);
}

cv::v_float32x4 lanes_of(const cv::Vec4b& pixel) {
  return cv::v_cvt_f32(cv::v_reinterpret_as_s32(cv::v_load_expand_q(pixel.val)));
}

cv::v_float32x4 lanes_of(const cv::Vec4f& pixel) {
  return cv::v_load(pixel.val);
}

template <typename Pixel>
Planes warp_four_channels(const cv::Mat_<Pixel>& image, const Flow& flow) {
  const auto mix = [](const cv::v_float32x4& from, const cv::v_float32x4& to, float share) {
    return cv::v_muladd(lanes::v_sub(to, from), cv::v_setall_f32(share), from);
  };
  cv::Mat4f warped(flow.size());
  for_each_source(
      image, flow,
      [&, out = warped[0]](int at, const Pixel* top, const Pixel* bottom, float right, float down) {
        cv::v_store(out[at].val, mix(mix(lanes_of(top[0]), lanes_of(top[1]), right),
                                     mix(lanes_of(bottom[0]), lanes_of(bottom[1]), right), down));
      });
  Planes planes;
  cv::split(warped, planes.data());
  return planes;
}

}  // namespace

FlowFeatures features_of(const cv::Mat& image) {
  FlowFeatures features(image.size());
  const int channels = image.channels();
  const int next = channels == 1 ? 0 : 1;
  for (int y = 0; y < features.rows; ++y) {
    const uchar* in = image.ptr(y);
    cv::Vec4b* out = features[y];
    for (int x = 0, end = features.cols; x < end; ++x, in += channels) {
      const int blue = in[0];
      const int green = in[next];
      const int red = in[2 * next];
      out[x] = {static_cast<uchar>((blue + 2 * green + red + 2) / 4),
                cv::saturate_cast<uchar>(128 + red - green),
                cv::saturate_cast<uchar>(128 + blue - (red + green) / 2), 0};
    }
  }
  add_detail(features);
  return features;
}

FlowFeatures halved(const FlowFeatures& features) {
  FlowFeatures half;
  cv::pyrDown(features, half);
  add_detail(half);
  return half;
}

Planes planes_of(const FlowFeatures& features) {
  std::array<cv::Mat, 4> bytes;
  cv::split(features, bytes.data());
  Planes planes;
  for (std::size_t channel = 0; channel < planes.size(); ++channel) {
    bytes[channel].convertTo(planes[channel], CV_32F);
  }
  return planes;
}

Planes warped_planes(const FlowFeatures& features, const Flow& flow) {
  return warp_four_channels(features, flow);
}

Planes warped_planes(const cv::Mat4f& maps, const Flow& flow) {
  return warp_four_channels(maps, flow);
}

cv::Mat1f difference(const Planes& one, const Planes& other) {
  cv::Mat1f sum = cv::Mat1f::zeros(one[0].size());
  for (std::size_t channel = 0; channel < one.size(); ++channel) {
    const float* first = one[channel][0];
    const float* second = other[channel][0];
    float* out = sum[0];
    for (std::size_t at = 0, end = sum.total(); at < end; ++at) {
      out[at] += std::abs(first[at] - second[at]);
    }
  }
  return sum;
}

}  // namespace limber::vision

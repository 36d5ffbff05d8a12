#include "tests/cells/culture.hpp"

#include "core/numbers.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::test {

cv::Mat1w Microscope::labels_of(const std::vector<Nucleus>& nuclei) const {
  const cv::Size size(nearest_int(160 * zoom), nearest_int(128 * zoom));
  cv::Mat1w labels(slices * size.height, size.width);
  labels.forEach([&](std::uint16_t& label, const int* at) {
    const auto [z, v] = std::div(at[0], size.height);
    const Eigen::Vector3d place = Eigen::Vector3d(at[1], v, z * spacing_px) / zoom;
    label = 0;
    for (const Nucleus& nucleus : nuclei) {
      label = (place - nucleus.centre).cwiseQuotient(nucleus.half_axes).norm() < 1 ? nucleus.name : label;
    }
  });
  return labels;
}

Frame Microscope::frame_of(const std::vector<Nucleus>& nuclei, int index) const {
  const cv::Mat1w labels = labels_of(nuclei);
  cv::Mat1f light(labels.size(), 0);
  for (const Nucleus& nucleus : nuclei) {
    light.setTo(nucleus.brightness, labels == nucleus.name);
  }
  cv::GaussianBlur(light, light, {}, zoom);
  if (optics == Optics::relief) {
    cv::Sobel(light.clone(), light, CV_32F, 1, 0, 3, zoom / 4);
    light += 0.1 * cv::Mat1f(cv::Mat((labels != 0) & 1));
  }
  cv::Mat1f image(labels.size());
  cv::RNG(index + 1).fill(image, cv::RNG::NORMAL, 3000, 40);
  image += (optics == Optics::absorption ? -1000 : 1000) * light;
  Frame frame;
  image.rowRange(0, image.rows / slices).convertTo(frame.color, CV_16U);
  frame.time_s = 300 * index;
  if (slices > 1) {
    frame.planes = {{image}, 0, slices, spacing_px};
  }
  return frame;
}

std::vector<Nucleus> culture_at(int index) {
  const double t = index;
  const double apart = 10 + 2 * std::abs(t - 5);
  std::vector<Nucleus> nuclei{{2, {135 + 5 * t, 100, 0}},
                              {4, {80 - apart, 65, 0}, {10, 8, 8}, 0.7},
                              {5, {80 + apart, 66, 0}, {10, 9, 8}, 1.2},
                              {6, {110 + t, 22, 0}, {8, 11, 8}},
                              {7, {4 * t - 18, 100, 0}},
                              {8, {135 - t, 55, 0}, {9, 9, 8}, 0.8}};
  if (index < 4) {
    nuclei.push_back({1, {45 + t, 25, 0}, {11, 10, 8}});
    nuclei.push_back({3, {75, 100, 0}});
  } else if (index < 6) {
    nuclei.push_back({1, {49, 25, 0}, {5, 9, 8}, 2});
  } else {
    const double growth = std::min(t - 6, 4.0);
    for (const int side : {-1, 1}) {
      nuclei.push_back({side < 0 ? 11 : 12,
                        {49 + side * (t + 4), 25, 0},
                        {4 + growth, 6 + growth / 4, 8},
                        2 - growth / 4});
    }
  }
  for (Nucleus& nucleus : nuclei) {
    nucleus.centre += index >= 9 ? Eigen::Vector3d(-6, 17, 0) : Eigen::Vector3d::Zero();
  }
  return nuclei;
}

const Result* result_on(const std::vector<Result>& results, const std::vector<Nucleus>& nuclei, int name,
                        double zoom) {
  const Eigen::Vector3d centre = zoom * std::ranges::find(nuclei, name, &Nucleus::name)->centre;
  const cv::Point pixel(nearest_int(centre.x()), nearest_int(centre.y()));
  const auto found = std::ranges::find_if(results, [&](const Result& result) {
    return result.mask.box.contains(pixel) && result.mask.pixels(pixel - result.mask.box.tl()) != 0;
  });
  return found != results.end() ? &*found : nullptr;
}

}  // namespace limber::test

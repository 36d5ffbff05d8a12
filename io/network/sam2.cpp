#include "io/network/sam2.hpp"

#include <limber/io/network.hpp>

#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::io {
namespace {

constexpr int network_side_px = 512;
constexpr int mask_side_px = network_side_px / 4;
constexpr std::int64_t network_tokens = std::int64_t{network_side_px / 16} * (network_side_px / 16);
constexpr std::int64_t feature_width = 256;
constexpr std::int64_t memory_width = 64;

Tensor at_network_size(const cv::Mat& image, double scale) {
  cv::Mat resized;
  cv::resize(image, resized, {network_side_px, network_side_px}, 0, 0,
             image.cols > network_side_px ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::Mat1f numbers;
  resized.reshape(1).convertTo(numbers, CV_32F, scale);
  return {{network_side_px, network_side_px, image.channels()}, {numbers.begin(), numbers.end()}};
}

}  // namespace

Network::Network(const std::filesystem::path& folder, int threads)
    : graphs_(std::make_shared<const Sam2>(folder, threads)) {}

Sam2::Sam2(const std::filesystem::path& folder, int threads)
    : encoder_(folder / "encode.onnx", threads),
      decoder_(folder / "decode.onnx", threads),
      memory_encoder_(folder / "remember.onnx", threads),
      memory_attention_(folder / "recall.onnx", threads) {}

cv::Rect Sam2::window_round(const cv::Rect& box, cv::Size picture) {
  constexpr double context = 1.4;  // In sides of the box.
  if (box.empty()) {
    return {{}, picture};
  }
  const int side = std::max(cvRound(context * std::max(box.width, box.height)), network_side_px / 2);
  const cv::Size size(std::min(side, picture.width), std::min(side, picture.height));
  return {{std::clamp(box.x + (box.width - size.width) / 2, 0, picture.width - size.width),
           std::clamp(box.y + (box.height - size.height) / 2, 0, picture.height - size.height)},
          size};
}

bool Sam2::resolves(const cv::Mat1b& mask, const cv::Rect& window) {
  constexpr double least_cells = 2;  // Of the network's mask, from the outline to the innermost pixel.
  cv::Mat1f inwards;
  cv::distanceTransform(mask, inwards, cv::DIST_L2, 3);
  return cv::norm(inwards, cv::NORM_INF) > least_cells * std::max(window.width, window.height) / mask_side_px;
}

Sam2::Encoding Sam2::encode(const cv::Mat3b& picture, const cv::Rect& window) const {
  cv::Mat rgb;
  cv::cvtColor(picture(window), rgb, cv::COLOR_BGR2RGB);
  const Tensor image = at_network_size(rgb, 1);
  std::vector<Tensor> out = encoder_.run(
      {{"image", &image}}, {{"features", {1, network_tokens, feature_width}},
                            {"unprompted", {1, network_tokens, feature_width}},
                            {"fine", {mask_side_px, mask_side_px, feature_width / 8}},
                            {"medium", {mask_side_px / 2, mask_side_px / 2, feature_width / 4}}});
  return {picture.size(), window, std::move(out[0]), std::move(out[1]), std::move(out[2]), std::move(out[3])};
}

std::vector<Sam2::Proposal> Sam2::decode(const Encoding& encoding, const Tensor& features,
                                         const vision::Prompt& prompt) const {
  enum Kind : std::int8_t { padding = -1, off, on, top_left, bottom_right };
  const cv::Rect& window = encoding.window;
  Tensor points;
  Tensor kinds;
  const auto add = [&](const std::vector<cv::Point>& pixels, Kind kind) {
    for (const cv::Point pixel : pixels) {
      points.values.push_back(static_cast<float>((pixel.x + 0.5 - window.x) / window.width));
      points.values.push_back(static_cast<float>((pixel.y + 0.5 - window.y) / window.height));
      kinds.values.push_back(kind);
    }
  };
  if (!prompt.box.empty()) {
    add({prompt.box.tl()}, top_left);
    add({prompt.box.br() - cv::Point(1, 1)}, bottom_right);
  }
  add(prompt.on, on);
  add(prompt.off, off);
  const bool is_recalled = kinds.values.empty();
  add(std::vector<cv::Point>(is_recalled ? 2 : 1), padding);  // As in its training.
  points.shape = {1, std::ssize(kinds.values), 2};
  kinds.shape = {1, std::ssize(kinds.values)};
  constexpr int count = 4;
  std::vector<Tensor> out = decoder_.run(
      {{"features", &features},
       {"fine", &encoding.fine},
       {"medium", &encoding.medium},
       {"points", &points},
       {"kinds", &kinds}},
      {{"masks", {count, mask_side_px, mask_side_px}}, {"scores", {1, count}}, {"presence", {1, 1}}});
  const cv::Mat1f logits(count * mask_side_px, mask_side_px, out[0].values.data());
  std::vector<Proposal> proposals(count);
  for (int index = 0; index < count; ++index) {
    cv::Mat1f enlarged;
    cv::resize(logits.rowRange(index * mask_side_px, (index + 1) * mask_side_px), enlarged, window.size());
    proposals[index] = {cv::Mat1b(encoding.picture, 0),
                        is_recalled && out[2].values[0] < 0 ? 0 : out[1].values[index]};
    proposals[index].mask(window).setTo(255, enlarged > 0);
  }
  return proposals;
}

std::vector<Sam2::Proposal> Sam2::prompted(const Encoding& encoding, const vision::Prompt& prompt) const {
  return decode(encoding, encoding.unprompted, prompt);
}

Tensor Sam2::remember(const Encoding& encoding, const cv::Mat1b& mask) const {
  const Tensor shares = at_network_size(mask(encoding.window), 1.0 / 255);
  return memory_encoder_
      .run({{"features", &encoding.features}, {"mask", &shares}},
           {{"memory", {1, network_tokens, memory_width}}})
      .front();
}

Sam2::Proposal Sam2::recalled(const Encoding& encoding, std::span<const Tensor> memories) const {
  Tensor all{{std::ssize(memories), network_tokens, memory_width}, {}};
  Tensor ages{{std::ssize(memories)}, {}};
  for (const Tensor& memory : memories) {
    all.values.insert(all.values.end(), memory.values.begin(), memory.values.end());
    ages.values.push_back(static_cast<float>(ages.values.size()) - 1);
  }
  const std::vector<Tensor> out =
      memory_attention_.run({{"features", &encoding.features}, {"memories", &all}, {"ages", &ages}},
                            {{"recalled", encoding.features.shape}});
  const std::vector<Proposal> proposals = decode(encoding, out.front(), {});
  return *std::ranges::max_element(proposals.begin() + 1, proposals.end(), {}, &Proposal::score);
}

vision::Guess improved_by(const Sam2& network, const cv::Mat3b& picture, const vision::Prompt& prompt,
                          const vision::Guess& guess) {
  constexpr double sure_score = 0.8;
  constexpr double agreeing_overlap = 0.6;
  const cv::Rect whole({}, picture.size());
  const cv::Rect guessed_box = cv::boundingRect(guess.mask);
  if (!guess.is_doubtful && !guessed_box.empty() && !Sam2::resolves(guess.mask, whole)) {
    return guess;
  }
  const Sam2::Encoding encoding = network.encode(picture, whole);
  std::vector<Sam2::Proposal> proposals = network.prompted(encoding, prompt);
  if (!prompt.box.empty()) {
    // A close view shows the thin parts, and the whole picture what belongs together.
    const Sam2::Encoding close = network.encode(picture, Sam2::window_round(prompt.box, picture.size()));
    proposals.resize(1);
    proposals.front().mask |= network.prompted(close, prompt).front().mask;
    cv::Mat1b outside(picture.size(), 255);
    outside(prompt.box) = 0;
    proposals.front().mask.setTo(0, outside);
  } else if (!guessed_box.empty()) {
    proposals.front() = network.prompted(encoding, {guessed_box, prompt.on, prompt.off}).front();
  }
  std::erase_if(proposals, [&](const Sam2::Proposal& proposal) {
    const auto holds = [&](cv::Point pixel) { return proposal.mask(pixel) != 0; };
    return !std::ranges::all_of(prompt.on, holds) || std::ranges::any_of(prompt.off, holds) ||
           cv::countNonZero(proposal.mask) == 0;
  });
  const auto agreement = [&](const Sam2::Proposal& proposal) {
    return std::pair(vision::overlap_of(proposal.mask, guess.mask), proposal.score);
  };
  const auto best = std::ranges::max_element(proposals, {}, agreement);
  if (best == proposals.end()) {
    return {guess.mask, true};
  }
  return {best->mask,
          best->score < sure_score || (prompt.box.empty() && agreement(*best).first < agreeing_overlap)};
}

}  // namespace limber::io

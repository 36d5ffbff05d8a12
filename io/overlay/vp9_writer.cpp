#include "io/overlay/vp9_writer.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
}

#include <fmt/core.h>

#include <array>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "core/entry.hpp"

namespace limber::io {
namespace {

template <typename Value, void (*Free)(Value**)>
struct AvDeleter {
  void operator()(Value* value) const { Free(&value); }
};

template <typename Value, void (*Free)(Value**)>
using AvPointer = std::unique_ptr<Value, AvDeleter<Value, Free>>;

void free_muxer(AVFormatContext** muxer) {
  avio_closep(&(*muxer)->pb);
  avformat_free_context(*muxer);
}

struct Vp9Writer final : VideoWriter {
  Vp9Writer(const std::filesystem::path& file, cv::Size size, double fps);
  void write(const cv::Mat3b& image) override;
  void close() override;

  std::string name;
  AvPointer<AVFormatContext, free_muxer> muxer{};
  AvPointer<AVCodecContext, avcodec_free_context> encoder{};
  AvPointer<AVFrame, av_frame_free> frame{av_frame_alloc()};
  AvPointer<AVPacket, av_packet_free> packet{av_packet_alloc()};

  void check(int status) const {
    if (status < 0) {
      std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
      av_strerror(status, cause.data(), cause.size());
      throw std::runtime_error(fmt::format("cannot write {}: {}.", name, cause.data()));
    }
  }

  /// With no frame, it ends the stream.
  void encode(const AVFrame* next) const {
    check(avcodec_send_frame(encoder.get(), next));
    while (avcodec_receive_packet(encoder.get(), packet.get()) >= 0) {
      packet->duration = 1;
      av_packet_rescale_ts(packet.get(), encoder->time_base, muxer->streams[0]->time_base);
      check(av_interleaved_write_frame(muxer.get(), packet.get()));
    }
  }
};

Vp9Writer::Vp9Writer(const std::filesystem::path& file, cv::Size size, double fps) : name(file.string()) {
  const AVCodec* const codec = avcodec_find_encoder_by_name("libvpx-vp9");
  if (codec == nullptr) {
    throw std::runtime_error(fmt::format("cannot write {}: --video needs an FFmpeg with libvpx.", name));
  }
  av_log_set_level(AV_LOG_ERROR);  // As OpenCV sets it. libvpx would print its version.
  encoder.reset(avcodec_alloc_context3(codec));
  encoder->width = frame->width = size.width;
  encoder->height = frame->height = size.height;
  frame->format = encoder->pix_fmt = AV_PIX_FMT_YUV420P;
  encoder->colorspace = AVCOL_SPC_SMPTE170M;  // Of OpenCV's conversion.
  encoder->time_base = av_inv_q(av_d2q(fps, 1 << 15));
  encoder->gop_size = 30;  // A player seeks to one of these frames.
  encoder->thread_count = 1;
  encoder->bit_rate = 0;  // Constant quality.
  for (const auto& [key, value] :
       {std::pair("deadline", "realtime"), {"cpu-used", "8"}, {"crf", "32"}, {"lag-in-frames", "0"}}) {
    check(av_opt_set(encoder->priv_data, key, value, 0));
  }
  check(avcodec_open2(encoder.get(), codec, nullptr));
  check(av_frame_get_buffer(frame.get(), 0));
  frame->pts = 0;

  AVFormatContext* made = nullptr;
  check(avformat_alloc_output_context2(&made, nullptr, "mp4", nullptr));
  muxer.reset(made);
  AVStream* const stream = avformat_new_stream(made, nullptr);
  stream->time_base = encoder->time_base;
  check(avcodec_parameters_from_context(stream->codecpar, encoder.get()));
  check(avio_open(&made->pb, ("file:" + name).c_str(), AVIO_FLAG_WRITE));
  check(avformat_write_header(made, nullptr));
}

void Vp9Writer::write(const cv::Mat3b& image) {
  CV_Assert(image.cols == frame->width && image.rows == frame->height);
  cv::Mat1b planes;
  cv::cvtColor(image, planes, cv::COLOR_BGR2YUV_I420);
  check(av_frame_make_writable(frame.get()));
  std::uint8_t* source = planes.data;
  for (int plane = 0; plane < 3; ++plane) {
    const cv::Size size = plane == 0 ? image.size() : image.size() / 2;
    cv::Mat(size, CV_8U, source).copyTo(cv::Mat(size, CV_8U, frame->data[plane], frame->linesize[plane]));
    source += size.area();
  }
  encode(frame.get());
  ++frame->pts;
}

void Vp9Writer::close() {
  encode(nullptr);
  check(av_write_trailer(muxer.get()));
  check(avio_closep(&muxer->pb));
}

}  // namespace

std::unique_ptr<VideoWriter> open_vp9(const std::filesystem::path& file, cv::Size size, double fps) {
  return std::make_unique<Vp9Writer>(file, size, fps);
}

LIMBER_ENTRY(open_vp9);

}  // namespace limber::io

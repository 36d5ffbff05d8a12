#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace libebml {
class EbmlElement;
class EbmlMaster;
class IOCallback;
}  // namespace libebml

namespace limber::recordings {

inline constexpr std::string_view matroska_signature = "\x1A\x45\xDF\xA3";

/// The video tracks and attachments of a Matroska file, and the frames of one track in order, by libmatroska.
class MatroskaFile {
 public:
  struct Track {
    std::uint64_t number = 0;
    std::string codec;  ///< The four letters of a Video for Windows codec, or else Matroska's own name.
    std::uint64_t width = 0;
    std::uint64_t height = 0;
  };

  /// A frame that has not been read.
  struct Block {
    double time_s = 0;
    std::uint64_t place = 0;
    std::uint64_t bytes = 0;
  };

  /// Reads what comes before the first frame, as far as it is sound.
  explicit MatroskaFile(const std::filesystem::path& file);
  MatroskaFile(const MatroskaFile&) = delete;
  MatroskaFile& operator=(const MatroskaFile&) = delete;
  ~MatroskaFile();

  [[nodiscard]] const std::map<std::string, Track>& tracks() const { return tracks_; }  ///< By name.
  [[nodiscard]] const std::map<std::string, std::string>& attachments() const { return attachments_; }
  [[nodiscard]] double duration_s() const { return duration_s_; }

  /// Whether the reading has stopped before the end of the file.
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }
  /// Whether the file is as long as its head says.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// Whether the reading has met bytes that are no element, with more of the file behind them.
  [[nodiscard]] bool is_damaged() const { return is_damaged_ || (is_cut_off_ && is_whole_); }

  /// The track must be the same in each call.
  std::optional<Block> next_block(std::uint64_t track);

 private:
  [[nodiscard]] std::unique_ptr<libebml::EbmlElement> read_element();
  void note_header(libebml::EbmlMaster& part);
  void note_blocks(libebml::EbmlMaster& cluster, std::uint64_t track);

  std::unique_ptr<libebml::IOCallback> input_;
  std::uint64_t size_;
  std::uint64_t place_ = 0;  ///< Of the segment's next part.
  std::map<std::string, Track> tracks_;
  std::map<std::string, std::string> attachments_;
  std::deque<Block> blocks_;
  double tick_s_ = 1e-3;
  double duration_s_ = 0;
  bool is_cut_off_ = false;
  bool is_whole_ = false;
  bool is_damaged_ = false;
};

}  // namespace limber::recordings

#include "vision/recordings/devices/matroska_file.hpp"

#include <ebml/EbmlHead.h>
#include <ebml/EbmlStream.h>
#include <ebml/StdIOCallback.h>
#include <matroska/KaxBlock.h>
#include <matroska/KaxCluster.h>
#include <matroska/KaxCues.h>
#include <matroska/KaxSegment.h>
#include <matroska/KaxSemantic.h>
#include <matroska/KaxTracks.h>

#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

using namespace libmatroska;
using libebml::EbmlElement;
using libebml::EbmlMaster;

template <typename Kind>
std::vector<Kind*> children(EbmlMaster& parent) {
  std::vector<Kind*> found;
  for (EbmlElement* const child : parent) {
    if (auto* const wanted = dynamic_cast<Kind*>(child); wanted != nullptr && wanted->ValueIsSet()) {
      found.push_back(wanted);
    }
  }
  return found;
}

template <typename Kind>
std::uint64_t number_of(EbmlMaster& parent) {
  const std::vector<Kind*> found = children<Kind>(parent);
  return found.empty() ? 0 : found.front()->GetValue();
}

template <typename Kind>
std::string text_of(EbmlMaster& parent) {
  for (const Kind* const child : children<Kind>(parent)) {
    if constexpr (std::is_base_of_v<libebml::EbmlBinary, Kind>) {
      return child->GetBuffer() == nullptr
                 ? ""
                 : std::string(child->GetBuffer(), child->GetBuffer() + child->GetSize());
    } else if constexpr (std::is_base_of_v<libebml::EbmlUnicodeString, Kind>) {
      return child->GetValueUTF8();
    } else {
      return child->GetValue();
    }
  }
  return {};
}

}  // namespace

MatroskaFile::MatroskaFile(const std::filesystem::path& file)
    : input_(std::make_unique<libebml::StdIOCallback>(file.c_str(), MODE_READ)),
      size_(std::filesystem::file_size(file)) {
  const std::unique_ptr<EbmlElement> head(
      EbmlElement::FindNextID(*input_, EBML_INFO(libebml::EbmlHead), size_));
  if (head && head->IsFiniteSize() && head->GetEndPosition() < size_) {
    input_->setFilePointer(static_cast<std::int64_t>(head->GetEndPosition()));
    // The segment's own length is not used, since a recorder writes that last.
    const std::unique_ptr<EbmlElement> segment(
        EbmlElement::FindNextID(*input_, EBML_INFO(KaxSegment), UINT64_MAX));
    is_whole_ = segment && segment->IsFiniteSize() && segment->GetEndPosition() == size_;
  }
  place_ = input_->getFilePointer();
  for (std::uint64_t start = place_; const auto part = read_element(); start = place_) {
    if (dynamic_cast<KaxCluster*>(part.get()) != nullptr) {
      place_ = start;
      break;
    }
    if (auto* const master = dynamic_cast<EbmlMaster*>(part.get())) {
      note_header(*master);
    }
  }
}

MatroskaFile::~MatroskaFile() = default;

std::unique_ptr<EbmlElement> MatroskaFile::read_element() {
  if (place_ >= size_ || is_cut_off_) {
    return nullptr;
  }
  is_cut_off_ = true;
  try {
    input_->setFilePointer(static_cast<std::int64_t>(place_));
    int level = 0;
    std::unique_ptr<EbmlElement> element(
        EbmlElement::FindNextElement(*input_, EBML_CLASS_CONTEXT(KaxSegment), level, UINT64_MAX, true));
    if (!element || !element->IsFiniteSize() || element->GetSize() > max_block_bytes ||
        element->GetEndPosition() > size_) {
      return nullptr;
    }
    is_damaged_ = is_damaged_ || element->GetElementPosition() != place_;
    place_ = element->GetEndPosition();
    if (element->IsMaster() && dynamic_cast<KaxCues*>(element.get()) == nullptr) {
      libebml::EbmlStream stream(*input_);
      EbmlElement* intruder = nullptr;
      level = 0;
      const bool is_cluster = dynamic_cast<KaxCluster*>(element.get()) != nullptr;
      element->Read(stream, EBML_CONTEXT(element.get()), level, intruder, true,
                    is_cluster ? libebml::SCOPE_PARTIAL_DATA : libebml::SCOPE_ALL_DATA);
      delete (level > 0 ? intruder : nullptr);
    }
    is_cut_off_ = false;
    return element;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void MatroskaFile::note_header(EbmlMaster& part) {
  constexpr std::size_t codec_place = 16;  // In a BITMAPINFOHEADER.
  for (const KaxTimecodeScale* const scale : children<KaxTimecodeScale>(part)) {
    tick_s_ = 1e-9 * static_cast<double>(scale->GetValue());
  }
  for (const KaxDuration* const duration : children<KaxDuration>(part)) {
    duration_s_ = tick_s_ * duration->GetValue();
  }
  for (KaxAttached* const attached : children<KaxAttached>(part)) {
    attachments_[text_of<KaxFileName>(*attached)] = text_of<KaxFileData>(*attached);
  }
  for (KaxTrackEntry* const entry : children<KaxTrackEntry>(part)) {
    const std::string own = text_of<KaxCodecPrivate>(*entry);
    const std::string codec = text_of<KaxCodecID>(*entry);
    const bool is_windows = codec == "V_MS/VFW/FOURCC" && own.size() > codec_place;
    for (KaxTrackVideo* const video : children<KaxTrackVideo>(*entry)) {
      tracks_[text_of<KaxTrackName>(*entry)] = {
          number_of<KaxTrackNumber>(*entry), printable(is_windows ? own.substr(codec_place, 4) : codec),
          number_of<KaxVideoPixelWidth>(*video), number_of<KaxVideoPixelHeight>(*video)};
    }
  }
}

void MatroskaFile::note_blocks(EbmlMaster& cluster, std::uint64_t track) {
  const auto start = static_cast<double>(number_of<KaxClusterTimecode>(cluster));
  std::uint64_t end = cluster.GetEndPosition() - cluster.GetSize();
  for (EbmlElement* const child : cluster) {
    // The checksum, which comes first, is kept apart from the children.
    is_damaged_ = is_damaged_ || (child != *cluster.begin() && child->GetElementPosition() != end);
    end = child->GetEndPosition();
    auto* const group = dynamic_cast<KaxBlockGroup*>(child);
    auto* const block =
        group != nullptr ? libebml::FindChild<KaxBlock>(*group) : dynamic_cast<KaxInternalBlock*>(child);
    if (block != nullptr && block->TrackNum() == track && block->NumberFrames() > 0) {
      // Only a block that was read whole counts as set, and would tell where its frame is.
      const auto bytes = static_cast<std::uint64_t>(block->GetFrameSize());
      blocks_.push_back(
          {tick_s_ * (start + block->GetRelativeTimestamp()), block->GetEndPosition() - bytes, bytes});
    }
  }
  is_damaged_ = is_damaged_ || end != cluster.GetEndPosition();
}

std::optional<MatroskaFile::Block> MatroskaFile::next_block(std::uint64_t track) {
  while (blocks_.empty()) {
    const std::unique_ptr<EbmlElement> part = read_element();
    if (!part) {
      return std::nullopt;
    }
    if (auto* const cluster = dynamic_cast<KaxCluster*>(part.get())) {
      note_blocks(*cluster, track);
    }
  }
  const Block block = blocks_.front();
  blocks_.pop_front();
  return block;
}

}  // namespace limber::recordings

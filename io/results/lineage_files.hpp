#pragma once

#include "io/folders/text_output.hpp"
#include "io/results/scene.hpp"
#include "io/results/summary.hpp"
#include "vision/recordings/images/tiff_file.hpp"

namespace limber::io {

/// Writes cells for other programs: a stack of labels for Fiji, tracks for napari, and the layout of the Cell
/// Tracking Challenge (Ulman et al. 2017). They are whole only at the end.
class LineageFiles {
 public:
  LineageFiles(std::filesystem::path folder, const Scene& scene, std::optional<std::size_t> frame_count);

  void add(const SceneFrame& frame);
  void finish(const RunSummary& summary);

 private:
  /// The frames in which a cell was seen without a gap, which is all that a track of the challenge may span.
  struct Stretch {
    std::size_t first = 0;
    std::size_t last = 0;
    int parent = 0;  ///< The number of the stretch before it: its own, or its mother's.
  };

  /// Of its present stretch. They count from 1.
  [[nodiscard]] int number_of(const Result& result, std::size_t place);
  [[nodiscard]] std::string description(std::size_t frames) const;

  std::filesystem::path folder_;
  Scene scene_;
  int digits_;
  Planes planes_;  ///< Without images.
  recordings::TiffWriter labels_;
  TextOutput tracks_;
  double start_s_ = 0;
  double duration_s_ = 0;
  std::vector<Stretch> stretches_;
  std::map<int, int> numbers_;  ///< By label.
};

}  // namespace limber::io

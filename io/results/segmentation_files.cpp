#include "io/results/segmentation_files.hpp"

#include <limber/shapes/mesh_io.hpp>
#include <limber/vision/mask_io.hpp>

#include "io/results/file_names.hpp"
#include "io/results/outline_file.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

void write_polygons(const std::filesystem::path& folder, const Mesh& outlines) {
  SceneFrame frame;
  Result& result = frame.results.emplace_back();
  result.mesh = outlines;
  result.status = outlines.segments.empty() ? Status::lost : Status::tracked;
  OutlineFile file(folder);
  file.add(frame);
  file.file().close();
}

void write_surface(const std::filesystem::path& folder, Mesh surface, double pixel_size) {
  surface.vertices *= pixel_size;
  std::filesystem::create_directory(folder / file_names::meshes);
  write_vtu(folder / file_names::meshes / recordings::frame_file_name(0, ".vtu"), surface,
            std::vector<bool>(surface.vertices.cols(), true));
}

}  // namespace

void write_segmentation(const std::filesystem::path& folder, const Segmentation& found, double pixel_size) {
  std::filesystem::create_directory(folder / file_names::masks);
  for (std::size_t slice = 0; slice < found.masks.size(); ++slice) {
    write_mask(folder / file_names::masks / recordings::frame_file_name(slice, ".png"), found.masks[slice]);
  }
  if (found.masks.size() == 1) {
    write_polygons(folder, found.mesh);
  } else {
    write_surface(folder, found.mesh, pixel_size);
  }
}

}  // namespace limber::io

// Makes, from limber's own simulated scenes, the files that the manual's examples name. Usage: manual_data
// FOLDER

#include <fmt/core.h>

#include <iostream>
#include <limber/physics/simulator.hpp>
#include <limber/vision/mask_io.hpp>
#include <limber/vision/recording.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "shapes/mesh/geometry.hpp"
#include "simulation/simulated_recording.hpp"
#include "tests/common/meshes.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/ros/mcap_writer.hpp"

namespace limber {
namespace {

namespace fs = std::filesystem;
using Frames = std::vector<simulation::SimulatedFrame>;

constexpr int frame_count = 12;

/// Writes the start of a scene as a folder, with its first mask and its grippers.
Frames film(const fs::path& folder, simulation::SimulationOptions options) {
  options.frames = 60;
  simulation::SimulatedRecording recording(options);
  RecordingWriter writer(folder, RecordingWriter::Form::raw);
  std::string grippers = "frame,id,x,y,z\n";
  Frames frames;
  for (int index = 0; index < frame_count; ++index) {
    const Frame& frame = frames.emplace_back(recording.next().value()).frame;
    writer.write(frame);
    for (const auto& [id, at, orientation] : frame.grippers) {
      grippers += fmt::format("{},{},{},{},{}\n", index, id, at.x(), at.y(), at.z());
    }
  }
  recordings::write_bytes(folder / "grippers.csv", grippers);
  write_mask(folder / "mask.png", frames[0].truth.mask);
  return frames;
}

void write_pose(const fs::path& file, const Eigen::Isometry3d& pose) {
  std::ostringstream text;
  text << pose.matrix() << '\n';
  recordings::write_bytes(file, text.str());
}

void write_bag(const fs::path& file, const Frames& frames) {
  std::string bytes;
  recordings::ros::McapWriter bag([&](std::string_view piece) { bytes += piece; }, "limber");
  for (const auto& [frame, truth, to_table] : frames) {
    const auto time_ns = static_cast<std::uint64_t>(1e9 * (1 + frame.time_s));
    const auto [fx, fy, cx, cy] = frame.camera;
    bag.add("/tf", time_ns,
            recordings::ros::MessageWriter("tf2_msgs/TFMessage")
                .count(1)
                .header(time_ns, "base_link")
                .text("eye")
                .transform(to_table));
    recordings::ros::MessageWriter info("sensor_msgs/CameraInfo");
    info.header(time_ns, "eye")
        .count(frame.size().height)
        .count(frame.size().width)
        .text("plumb_bob")
        .count(0);
    info.write(fx, 0., cx, 0., fy, cy, 0., 0., 1.).write(1., 0., 0., 0., 1., 0., 0., 0., 1.);
    info.write(fx, 0., cx, 0., 0., fy, cy, 0., 0., 0., 1., 0.).write(0U, 0U, 0U, 0U, 0U, 0U, false);
    for (const auto& [name, image] : {std::pair("/color", frame.color), std::pair("/depth", frame.depth)}) {
      std::vector<uchar> png;
      cv::imencode(".png", image, png);
      bag.add(fmt::format("{}/camera_info", name), time_ns, info);
      bag.add(fmt::format("{}/image/compressed", name), time_ns,
              recordings::ros::MessageWriter("sensor_msgs/CompressedImage")
                  .header(time_ns, "eye")
                  .text("png")
                  .bytes(std::string(png.begin(), png.end())));
    }
  }
  bag.finish();
  recordings::write_bytes(file, bytes);
}

/// The videos, stacks, images and examples for learning all show the cloth.
void write_images(const Frames& frames) {
  fs::create_directory("hands");
  cv::VideoWriter clip(fs::absolute("clip.mp4"), cv::CAP_FFMPEG, cv::VideoWriter::fourcc('m', 'p', '4', 'v'),
                       30, frames[0].frame.size());
  std::vector<cv::Mat> pages;
  for (const auto& [frame, truth, to_table] : frames) {
    clip.write(frame.color);
    fs::create_directory("specimen");
    cv::imwrite(fmt::format("specimen/{}.tif", pages.size()), frame.color);
    cv::imwrite(fmt::format("hands/{}.jpg", pages.size()), frame.color);
    write_mask(fmt::format("hands/{}_mask.png", pages.size()), truth.mask);
    cv::cvtColor(frame.color, pages.emplace_back(), cv::COLOR_BGR2GRAY);
  }
  cv::imwrite("photo.jpg", frames[0].frame.color);
  cv::imwrite("cells.tif", pages);
  write_mask("labels.png", frames[0].truth.mask);
  for (cv::Mat& page : pages) {
    cv::resize(page, page, {}, 0.2, 0.2, cv::INTER_AREA);
  }
  cv::imwrite("scan.tif", pages);
}

/// Five nuclei, of which the first two divide.
void write_nuclei() {
  std::vector<cv::Mat> pages;
  for (int frame = 0; frame < 6; ++frame) {
    cv::Mat1b page(96, 200, 20);
    for (int cell = 0; cell < 5; ++cell) {
      const bool has_divided = cell < 2 && frame > 2;
      for (const int side : {-1, 1}) {
        cv::circle(page, {20 + 38 * cell + frame, 48 + (has_divided ? 11 * side : 0)}, has_divided ? 7 : 10,
                   200, cv::FILLED);
      }
    }
    cv::GaussianBlur(page, pages.emplace_back(), {}, 1);
  }
  cv::imwrite("nuclei.tif", pages);
}

/// A ball that comes down on the middle of the solid.
void write_probe(const fs::path& file, const simulation::SimulatedFrame& first) {
  constexpr double radius_m = 0.02;
  const Points on_table = first.to_table * first.truth.vertices;
  Eigen::Vector3d centre = on_table.rowwise().mean();
  std::string rows = "frame,id,x,y,z,radius\n";
  for (int frame = 0; frame < frame_count; ++frame) {
    centre.z() = on_table.row(2).maxCoeff() + radius_m - 0.0005 * frame;
    const Eigen::Vector3d seen = first.to_table.inverse() * centre;
    rows += fmt::format("{},0,{},{},{},{}\n", frame, seen.x(), seen.y(), seen.z(), radius_m);
  }
  recordings::write_bytes(file, rows);
}

/// Thirteen markers on a cable that is clamped at both ends and shaken at one.
void write_markers(const fs::path& file, double swing_m) {
  Setup setup{.shape = {Points::Zero(3, 13), shapes::chain(13), {}, {}}, .world = {.gravity = {0, 0, -9.81}}};
  setup.shape.vertices.row(0).setLinSpaced(0, 0.6);
  for (const int id : {0, 1, 11, 12}) {
    setup.handling.grippers.push_back({id, setup.shape.vertices.col(id)});
  }
  Simulator cable(setup, typical_material("rope"));
  std::string rows = "frame,id,x,y,z\n";
  for (int frame = 0; frame < 40; ++frame) {
    for (int id = 0; id < 13; ++id) {
      const Eigen::Vector3d at = cable.shape().vertices.col(id);
      rows += fmt::format("{},{},{},{},{}\n", frame, id, at.x(), at.y(), at.z());
    }
    for (const int held : {0, 1}) {
      setup.handling.grippers[held].position += swing_m * std::sin(0.15 * frame) * Eigen::Vector3d(1, 1, 0);
    }
    cable.advance(0.01, setup.handling);
  }
  recordings::write_bytes(file, rows);
}

void write_stl(const fs::path& file, const Mesh& mesh) {
  std::string text = "solid\n";
  for (const Triangle& triangle : mesh.triangles) {
    text += "facet normal 0 0 0\nouter loop\n";
    for (const int corner : triangle) {
      const Eigen::Vector3d at = mesh.vertices.col(corner);
      text += fmt::format("vertex {} {} {}\n", at.x(), at.y(), at.z());
    }
    text += "endloop\nendfacet\n";
  }
  recordings::write_bytes(file, text + "endsolid\n");
}

void make_all() {
  const Frames rope = film("recording", {.object = "rope"});
  fs::copy("recording/mask.png", "first.png");
  write_bag("walk.mcap", rope);
  fs::create_directory_symlink("recording", "front");
  write_pose("front.txt", rope[0].to_table);
  write_pose("side.txt", film("side", {.object = "rope", .bearing_rad = 0.7})[0].to_table);
  write_images(film("towel", {.object = "cloth"}));
  write_nuclei();
  write_probe("probe.csv", film("press", {.object = "solid"})[0]);
  write_markers("a.csv", 0.002);
  write_markers("b.csv", 0.004);
  write_markers("next.csv", 0.003);
  write_stl("sponge.stl", test::box(0.1, 0.06, 0.04));
}

}  // namespace
}  // namespace limber

int main(int argc, char** argv) try {
  namespace fs = std::filesystem;
  if (argc != 2 || !fs::create_directory(argv[1])) {
    throw std::runtime_error("Name a folder that does not exist yet.");
  }
  fs::current_path(argv[1]);
  limber::make_all();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

#include <algorithm>
#include <cctype>
#include <limber/shapes/mesh_io.hpp>

#include "tests/catch.hpp"
#include "tests/mesh_io/support.hpp"

namespace limber::test {
namespace {

/// Every sample is this box, as data/README.md says.
void check_is_the_box(const Mesh& mesh) {
  const Eigen::Vector3d centre(1, 0, 3.5);
  const Eigen::Vector3d half_size(0.5, 1, 1.5);
  REQUIRE(mesh.vertices.cols() == 8);
  for (const auto& vertex : mesh.vertices.colwise()) {
    CHECK(((vertex - centre).cwiseAbs() - half_size).norm() < 1e-9);
  }
  REQUIRE(mesh.triangles.size() == 12);
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const Eigen::Vector3d outward = area_vector(mesh, triangle);
    CHECK(outward.dot(mesh.vertices.col(triangle[0]) - centre) > 0);
    area += outward.norm() / 2;
  }
  CHECK(area == Approx(22));
}

std::string as_utf16(std::string_view ascii) {
  std::string bytes = "\xFF\xFE";
  for (const char letter : ascii) {
    bytes += {letter, '\0'};
  }
  return bytes;
}

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

const std::string box_vertices = R"(v 0.5 -1 2
v 1.5 -1 2
v 0.5 1 2
v 1.5 1 2
v 0.5 -1 5
v 1.5 -1 5
v 0.5 1 5
v 1.5 1 5
)";

TEST_CASE("Surfaces from other programs read as the box they hold") {
  const auto path = GENERATE(from_range(samples_in("surface")));
  CAPTURE(path);
  const Mesh mesh = read_mesh(path);
  check_is_the_box(mesh);
  CHECK(mesh.tetrahedra.empty());
}

TEST_CASE("Volumes from other programs fill the box, and their triangles are its boundary") {
  const auto path = GENERATE(from_range(samples_in("volume")));
  CAPTURE(path);
  const Mesh mesh = read_mesh(path);
  check_is_the_box(mesh);
  CHECK(mesh.segments.empty());
  REQUIRE(mesh.tetrahedra.size() == 6);
  for (const auto& [a, b, c, d] : mesh.tetrahedra) {
    CHECK(area_vector(mesh, {a, b, c}).dot(mesh.vertices.col(d) - mesh.vertices.col(a)) / 6 == Approx(1));
  }
}

TEST_CASE("Text reads the same however it was saved") {
  const std::string name =
      GENERATE("surface/meshio.obj", "surface/meshio_ascii.ply", "surface/meshio_ascii.stl",
               "volume/meshio_5.1_ascii.vtk", "volume/vtk_ascii.vtu");
  CAPTURE(name);
  const std::string text = content_of(sample(name));
  check_is_the_box(read_content(name, "\xEF\xBB\xBF" + text));
  check_is_the_box(read_content(name, as_utf16(text)));
  check_is_the_box(read_content(name, replaced(text, "\n", "\r\n")));
  check_is_the_box(read_content(name, replaced(text, "\n", "\r")));
  check_is_the_box(read_content(name, replaced(text, " ", " \t")));
  check_is_the_box(read_content(name, replaced(text, ".5", ",5")));
  check_is_the_box(read_content(name, "\n" + text + "\n\n"));
  check_is_the_box(read_content(upper_case(name), text));
  if (!name.ends_with(".vtu")) {
    check_is_the_box(read_content(name, upper_case(text)));
    check_is_the_box(read_content(name, replaced(text, "\n", " # a remark\n")));
  }
}

TEST_CASE("Binary STL may start like text") {
  std::string bytes = content_of(sample("surface/meshio_binary.stl"));
  const std::string title = GENERATE("solid box\n", "\xFF\xFE");
  check_is_the_box(read_content("box.stl", bytes.replace(0, title.size(), title)));
}

TEST_CASE("OBJ corners may count backwards, carry other indices and run over lines") {
  check_is_the_box(read_content("box.obj", box_vertices + R"(vn 0 0 1
g sides
f -8 -6 -5 -7
f 5/1 6/1 8/1 7/1
f 1//1 2//1 6//1 5//1
f 3/1/1 7/1/1 \
  8/1/1 4/1/1
l 1 8
f 1 5 7 3
f +2 4 8 6)"));
}

TEST_CASE("PLY properties are found by name, among others") {
  const Mesh mesh = read_content("triangle.ply", R"(ply
format ascii 1.0
element face 1
property list uchar float texcoord
property list uchar int vertex_index
element camera 1
property float x
element vertex 4
property uchar red
property double z
property double y
property double x
end_header
2 0.5 0.5 3 1 2 3
9
255 nan nan nan
255 3 2 1
255 6 5 4
255 9 8 8
)");
  CHECK(mesh.vertices == Eigen::Matrix3d{{1, 4, 8}, {2, 5, 8}, {3, 6, 9}});
  CHECK(mesh.triangles == std::vector<Triangle>{{0, 1, 2}});
}

TEST_CASE("A closed surface faces outward whichever way its faces were listed") {
  const std::array<std::array<std::string, 2>, 6> faces{{{"1 3 4 2", "2 4 3 1"},
                                                         {"5 6 8 7", "7 8 6 5"},
                                                         {"1 2 6 5", "5 6 2 1"},
                                                         {"3 7 8 4", "4 8 7 3"},
                                                         {"1 5 7 3", "3 7 5 1"},
                                                         {"2 4 8 6", "6 8 4 2"}}};
  const int reversed = GENERATE(range(0, 64));
  std::string text = box_vertices;
  for (int i = 0; i < 6; ++i) {
    text += "f " + faces[i][reversed >> i & 1] + "\n";
  }
  CAPTURE(reversed);
  check_is_the_box(read_content("box.obj", text));
}

TEST_CASE("An open surface faces the way most of it does") {
  // A tray, facing inward but for its bottom.
  const Mesh mesh =
      read_content("tray.obj", box_vertices + "f 1 3 4 2\nf 5 6 2 1\nf 4 8 7 3\nf 3 7 5 1\nf 6 8 4 2\n");
  REQUIRE(mesh.triangles.size() == 10);
  for (const Triangle& triangle : mesh.triangles) {
    CHECK(area_vector(mesh, triangle).dot(Eigen::Vector3d(1, 0, 3.5) - mesh.vertices.col(triangle[0])) > 0);
  }
}

TEST_CASE("A concave polygon is covered exactly, wherever its list of corners starts") {
  // A U of area 7, with one corner in the middle of a side.
  std::string text = "v 0 0 0\nv 1 0 0\nv 3 0 0\nv 3 0 3\nv 2 0 3\nv 2 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nf";
  const int start = GENERATE(range(0, 9));
  for (int i = 0; i < 9; ++i) {
    text += " " + std::to_string((start + i) % 9 + 1);
  }
  CAPTURE(start);
  const Mesh mesh = read_content("u.obj", text);
  REQUIRE(mesh.triangles.size() == 7);
  double area = 0;
  for (const Triangle& triangle : mesh.triangles) {
    CHECK(area_vector(mesh, triangle).y() < 0);
    area += area_vector(mesh, triangle).norm() / 2;
  }
  CHECK(area == Approx(7));
}

TEST_CASE("A face that collapses when vertices are merged is dropped") {
  const Mesh mesh = read_content("a.obj", "v 7 7 7\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv -0 1 0\nf 2 3 4\nf 1 4 5\n");
  CHECK(mesh.vertices == Eigen::Matrix3d{{0, 1, 0}, {0, 0, 1}, {0, 0, 0}});
  CHECK(mesh.triangles == std::vector<Triangle>{{0, 1, 2}});
}

}  // namespace
}  // namespace limber::test

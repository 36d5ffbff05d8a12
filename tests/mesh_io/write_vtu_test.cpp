#include <bit>
#include <limber/shapes/mesh_io.hpp>
#include <stdexcept>
#include <system_error>

#include "tests/catch.hpp"
#include "tests/mesh_io/support.hpp"

namespace limber::test {
namespace {

Mesh short_rope() {
  Mesh rope;
  rope.vertices = Eigen::Matrix3d{{0, 1, 2}, {0, 0, 0.5}, {1, 1, 1}};
  rope.segments = {{0, 1}, {1, 2}};
  rope.radius_m = 0.25;
  return rope;
}

TEST_CASE("A surface or a volume reads back as it was written") {
  const Mesh mesh = read_mesh(sample(GENERATE("surface/meshio.obj", "volume/meshio_zlib.vtu")));
  const ScratchFile file("mesh.vtu", "an earlier result");
  write_vtu(file.path(), mesh, std::vector(8, true));
  const Mesh copy = read_mesh(file.path());
  CHECK(copy.vertices == mesh.vertices);
  CHECK(copy.triangles == mesh.triangles);
  CHECK(copy.tetrahedra == mesh.tetrahedra);
  CHECK_THAT(content_of(file.path()), !ContainsSubstring("radius"));
}

TEST_CASE("A curve is written as lines, with its radius and what is visible") {
  static_assert(std::endian::native == std::endian::little, "the expected text is little-endian");
  const ScratchFile file("rope.vtu");
  write_vtu(file.path(), short_rope(), {true, false, true});
  const std::string text = content_of(file.path());
  // From Python: b64encode(struct.pack("<Q3B", 3, 1, 0, 1)), and so on.
  CHECK_THAT(text, ContainsSubstring(R"("visible" type="UInt8" format="binary">AwAAAAAAAAABAAE=<)"));
  CHECK_THAT(text,
             ContainsSubstring(R"("radius" type="Float32" format="binary">DAAAAAAAAAAAAIA+AACAPgAAgD4=<)"));
  CHECK_THAT(text, ContainsSubstring(
                       R"("connectivity" type="Int32" format="binary">EAAAAAAAAAAAAAAAAQAAAAEAAAACAAAA<)"));
  CHECK_THAT(text, ContainsSubstring(R"("offsets" type="Int32" format="binary">CAAAAAAAAAACAAAABAAAAA==<)"));
  CHECK_THAT(text, ContainsSubstring(R"("types" type="UInt8" format="binary">AgAAAAAAAAADAw==<)"));
}

TEST_CASE("Writing fails loudly") {
  const ScratchFile file("rope.vtu");
  CHECK_THROWS_AS(write_vtu(file.path(), short_rope(), {true}), std::invalid_argument);
  CHECK_THROWS_AS(write_vtu(file.path() / "below_a_file.vtu", short_rope(), {true, true, true}),
                  std::system_error);
}

}  // namespace
}  // namespace limber::test

#include "io/tables/point_files.hpp"

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

using io::read_queries;

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xFE\xFF";
  for (const char letter : ascii) {
    bytes += {'\0', letter};
  }
  return bytes;
}

TEST_CASE_METHOD(ScratchFolder, "points read the same however they were saved") {
  const std::string text =
      GENERATE(as<std::string>(), "id,u,v\n1,1098.5,-2\ntip,3,4.25\n",
               "\xEF\xBB\xBFID,U,V\r\n1,1098.5,-2\r\ntip,3,4.25", "id;u;v\r1;1.098,5;-2\rtip;3;4,25\r",
               "sep=;\nMy points, 5\" apart;;\n\nid;u;v;\n1;1098,5;-2;\n;;;\ntip;3;4,25;\n",
               "v (px),note,\"u\",id\n-2,\"a, \"\"b\"\"\nc\",\"1098,5\",1\n# left out\n4.25,,3,\"tip\"\n",
               "# id  u       v\n  1   1.0985e3 \u22122\n  tip +3      4.25\n",
               "frame,id,u,v\n,,px,px\n0,1.0,1098.5,-2\n0,tip,3,4.25\n1,1,0,0\n",
               as_utf16("id\tu\tv\r\n1\t1098.5\t-2\r\ntip\t3\t4.25\r\n"));
  INFO(text);
  const auto points = read_queries(write("points.csv", text));
  REQUIRE(points.size() == 2);
  CHECK(points[0].id == "1");
  CHECK(points[1].id == "tip");
  CHECK(std::get<Eigen::Vector2d>(points[0].query) == Eigen::Vector2d(1098.5, -2));
  CHECK(std::get<Eigen::Vector2d>(points[1].query) == Eigen::Vector2d(3, 4.25));
}

TEST_CASE_METHOD(ScratchFolder, "a position counts before a pixel") {
  const auto points = read_queries(write("points.csv", "id,u,v,z_m,y_m,x_m\n0,5,6,0.3,0.2,0.1\n"));
  CHECK(std::get<Eigen::Vector3d>(points.at(0).query) == Eigen::Vector3d(0.1, 0.2, 0.3));
}

TEST_CASE_METHOD(ScratchFolder, "a unit in a header or in a row of units is converted") {
  const std::string text =
      GENERATE("id,x (mm),y [mm],z_mm\n0,100,200,300\n", "id,x,y,z\n-,cm,cm,cm\n0,10,20,30\n");
  CHECK(std::get<Eigen::Vector3d>(read_queries(write("points.csv", text)).at(0).query)
            .isApprox(Eigen::Vector3d(0.1, 0.2, 0.3)));
}

TEST_CASE_METHOD(ScratchFolder, "pixels may be x and y, as in Fiji's results") {
  const auto [text, id] = GENERATE(table<std::string, std::string>({
      {"id,x,y\n#1,12.5,7\n", "#1"},
      {" ,Area,Mean,X,Y\n1,0,81,12.5,7\n", "1"},
      {" \tX\tY\tSlice\n4\t12.5\t7\t1\n5\t0\t0\t2\n", "4"},
  }));
  const auto points = read_queries(write("points.csv", text));
  REQUIRE(points.size() == 1);
  CHECK(points[0].id == id);
  CHECK(std::get<Eigen::Vector2d>(points[0].query) == Eigen::Vector2d(12.5, 7));
}

TEST_CASE_METHOD(ScratchFolder, "points that could be misread are refused with the line") {
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"", "no header"},
      {"0,1,2\n", "no header"},
      {"id,x,y,z\n0,10,20,800\n", "line 2: this point is 800.3 m"},
      {"id,x,y,z\n0,0,0,-1\n", "line 2: this point is not in front"},
      {"id,u,v\n", "lists no points"},
      {"id,u,v\n0,1,5,2,5\n", "line 2: 5 cells"},
      {"id,u,v\n\n0,1\n", "line 3: there is no value for v"},
      {"id,u,v\n0,nan,1\n", "line 2: u is \"nan\""},
      {"id,u,v\n0,1px,1\n", "line 2: u is \"1px\""},
      {"id,u,v\n0,1,1\n0,2,2\n", "line 3: the id \"0\" is taken"},
      {"id,u,v\n0,1,1\nTotal,1,1\n", "line 3: this looks like a spreadsheet's total"},
      {"u,v,id\n1,1,0\n#DIV/0!,2,1\n", "line 3: #DIV/0! is a spreadsheet's error"},
      {"id,u,v\n0,1,1\n#N/A,2,2\n", "line 3: #N/A is a spreadsheet's error"},
      {"id;u;v\n0;1;1\n#NAME?;2;2\n", "line 3: #NAME? is a spreadsheet's error"},
      {"id,u,v,u\n0,1,1,2\n", "two columns named u"},
      {std::string("PK\3\4\0\0", 6), "not a text file"},
  }));
  const auto file = write("points.csv", text);
  CHECK_THAT(input_error([&] { (void)read_queries(file); }),
             ContainsSubstring("points.csv: ") && ContainsSubstring(words));
}

}  // namespace
}  // namespace limber::test

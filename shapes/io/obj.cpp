#include <algorithm>
#include <vector>

#include "shapes/io/formats.hpp"
#include "shapes/io/scanner.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {
namespace {

/// A corner reads `vertex/texture/normal`. Vertices count from 1, or back from the latest if negative.
std::vector<double> read_corners(Scanner& scanner, std::size_t points_so_far) {
  std::vector<double> corners;
  for (auto word = scanner.word_on_line(); !word.empty(); word = scanner.word_on_line()) {
    const double number = scanner.to_number(word.substr(0, word.find('/')));
    const double corner = number < 0 ? static_cast<double>(points_so_far) + number : number - 1;
    if (corner < 0) {
      scanner.reject_word(word, "a vertex's number, counted from 1,");
    }
    corners.push_back(corner);
  }
  return corners;
}

}  // namespace

CellSoup parse_obj(std::string_view bytes) {
  CellSoup soup;
  Scanner scanner(bytes);
  const auto coordinate = [&] { return scanner.to_number(scanner.word_on_line()); };
  for (auto keyword = scanner.word(); !keyword.empty(); keyword = scanner.word()) {
    if (same_word(keyword, "v")) {
      soup.add_point({coordinate(), coordinate(), coordinate()});
    } else if (same_word(keyword, "f")) {
      soup.add_polygon(read_corners(scanner, soup.points().size()));
    } else if (std::ranges::any_of(keyword, [](unsigned char letter) { return letter > '~'; })) {
      // It may be a vertex behind a no-break space, and to skip that would renumber all the others.
      scanner.reject_word(keyword, "a keyword in plain ASCII");
    }
    scanner.skip_line();
  }
  return soup;
}

}  // namespace limber::mesh_io

#include "shapes/mesh/rods.hpp"

#include <set>

#include "shapes/mesh/geometry.hpp"

namespace limber::shapes {

std::vector<Rod> rods_of(const std::vector<Segment>& segments) {
  std::vector<Rod> rods;
  for (int index = 0; index < std::ssize(segments); ++index) {
    if (rods.empty() || rods.back().is_closed || segments[index][0] != segments[index - 1][1]) {
      rods.push_back({index});
    }
    Rod& rod = rods.back();
    ++rod.count;
    rod.is_closed = segments[index][1] == segments[rod.first][0];
  }
  return rods;
}

Points path_of(const Rod& rod, const Mesh& mesh) {
  Points path(3, rod.count + 1);
  path.col(0) = mesh.vertices.col(mesh.segments[rod.first][0]);
  for (int place = 0; place < rod.count; ++place) {
    path.col(place + 1) = mesh.vertices.col(mesh.segments[rod.first + place][1]);
  }
  return path;
}

std::vector<Segment> tips_of(const Mesh& mesh) {
  std::vector<int> degrees(mesh.vertices.cols());
  for (const auto& [from, to] : mesh.segments) {
    ++degrees[from];
    ++degrees[to];
  }
  std::vector<Segment> tips;
  for (const auto& [from, to] : mesh.segments) {
    for (const Segment& outwards : {Segment{to, from}, Segment{from, to}}) {
      if (degrees[outwards[1]] == 1) {
        tips.push_back(outwards);
      }
    }
  }
  return tips;
}

std::vector<int> junctions_of(const std::vector<Segment>& segments) {
  std::set<int> starts;
  for (const Rod& rod : rods_of(segments)) {
    if (rod.first > 0) {
      starts.insert(segments[rod.first][0]);
    }
  }
  return {starts.begin(), starts.end()};
}

bool is_chain(const Mesh& mesh) {
  return !mesh.segments.empty() && mesh.segments == chain(static_cast<int>(mesh.vertices.cols()));
}

}  // namespace limber::shapes

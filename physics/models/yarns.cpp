// A plain weave, after Cirio et al. (2014). The nodes are the crossings, the cloth's thickness is a yarn's,
// and each yarn slides through a crossing where friction cannot hold the difference of its tensions.

#include <limber/error.hpp>
#include <map>

#include "core/numbers.hpp"
#include "physics/energies/bending.hpp"
#include "physics/models/builders.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics::builders {
namespace {

struct Weave {
  std::vector<Link> links;                    ///< Each is weighted by the width of cloth that it stands for.
  std::vector<std::array<int, 2>> passages;   ///< The links before and after a crossing, along one yarn.
  std::vector<std::array<int, 3>> crossings;  ///< A node, and a neighbour along each of its yarns.
  double modulus = 0;
  double shear_j = 0;
  double jam_j = 0;
  double jam_cosine = 0;  ///< Of the angle between warp and weft at which neighbours touch.
  double crimp = 0;       ///< The force between crossing yarns, over their tension;
  double preload_n = 0;   ///< and without any, since they are bent round each other.
  double friction = 0;
  double diameter_m = 0;
};

class Yarns final : public History {
 public:
  Yarns(std::shared_ptr<const Weave> weave, std::vector<double> lengths_m)
      : weave_(std::move(weave)),
        lengths_m_(std::move(lengths_m)),
        stretch_(weave_->links, lengths_m_, {weave_->modulus, weave_->modulus}) {}

  double linearise(const Points& nodes, Linearisation& terms) const override {
    double energy = stretch_.linearise(nodes, terms);
    for (const auto& [node, on_warp, on_weft] : weave_->crossings) {
      const Eigen::Vector3d warp = shapes::span_of({node, on_warp}, nodes);
      const Eigen::Vector3d weft = shapes::span_of({node, on_weft}, nodes);
      const double lengths = std::max(warp.norm() * weft.norm(), 1e-30);
      const double cosine = warp.dot(weft) / lengths;
      const Eigen::Vector3d by_warp = (weft - cosine * weft.norm() * warp.normalized()) / lengths;
      const Eigen::Vector3d by_weft = (warp - cosine * warp.norm() * weft.normalized()) / lengths;
      const std::array<Slope, 3> slopes{{{node, -by_warp - by_weft}, {on_warp, by_warp}, {on_weft, by_weft}}};
      const double jam = cosine - std::clamp(cosine, -weave_->jam_cosine, weave_->jam_cosine);
      terms.add_scalar(slopes, weave_->shear_j * cosine + weave_->jam_j * jam,
                       weave_->shear_j + (jam != 0 ? weave_->jam_j : 0));
      energy += (weave_->shear_j * square(cosine) + weave_->jam_j * square(jam)) / 2;
    }
    return energy;
  }

  [[nodiscard]] std::shared_ptr<const History> after(const Points& nodes) const override {
    std::vector<double> lengths_m = lengths_m_;
    const auto tension_n = [&](int link) {
      const auto& [span, width_m] = weave_->links[link];
      return weave_->modulus * width_m * (span.of(nodes).norm() / lengths_m[link] - 1);
    };
    for (auto [slacker, tauter] : weave_->passages) {
      if (tension_n(slacker) > tension_n(tauter)) {
        std::swap(slacker, tauter);
      }
      const double pressure_n =
          weave_->preload_n + weave_->crimp * std::max(tension_n(slacker) + tension_n(tauter), 0.0);
      const double excess_n = tension_n(tauter) - tension_n(slacker) - weave_->friction * pressure_n;
      const double stiffness =
          weave_->modulus * weave_->links[tauter].weight * (1 / lengths_m[tauter] + 1 / lengths_m[slacker]);
      // Crossings come no closer than a yarn is thick.
      const double slip_m =
          std::max(std::min(excess_n / stiffness, lengths_m[slacker] - weave_->diameter_m), 0.0);
      lengths_m[slacker] -= slip_m;
      lengths_m[tauter] += slip_m;
    }
    return std::make_shared<Yarns>(weave_, std::move(lengths_m));
  }

 private:
  std::shared_ptr<const Weave> weave_;
  std::vector<double> lengths_m_;  ///< Of the yarn between two crossings, if it were relaxed.
  Stretch stretch_;
};

/// The sides of each triangle's right angle are yarns. Returns the width that each stands for.
std::map<Segment, double> yarns_in(const Mesh& cloth, Weave& weave) {
  constexpr double most_cosine = 0.005;
  std::map<Segment, double> widths_m;
  for (Triangle corners : cloth.triangles) {
    const auto side = [&](int to) { return shapes::span_of({corners[0], corners[to]}, cloth.vertices); };
    for (int turns = 0; std::abs(side(1).normalized().dot(side(2).normalized())) > most_cosine; ++turns) {
      if (turns == 2) {
        throw InputError(
            "yarns need a cloth that is a grid of right angles: give one, or choose another physics");
      }
      std::rotate(corners.begin(), corners.begin() + 1, corners.end());
    }
    weave.crossings.push_back(corners);
    for (const int to : {1, 2}) {
      widths_m[{std::min(corners[0], corners[to]), std::max(corners[0], corners[to])}] +=
          side(3 - to).norm() / 2;
    }
  }
  return widths_m;
}

}  // namespace

void yarns(const ModelSpec& spec, Body& body) {
  const Material& material = spec.material;
  const Points& rest = spec.rest.vertices;
  const auto weave = std::make_shared<Weave>();
  std::vector<double> lengths_m;
  std::vector<std::vector<std::pair<int, int>>> arms(
      rest.cols());  // Each node's neighbours, with their links.
  for (const auto& [ends, width_m] : yarns_in(spec.rest, *weave)) {
    arms[ends[0]].emplace_back(ends[1], lengths_m.size());
    arms[ends[1]].emplace_back(ends[0], lengths_m.size());
    weave->links.push_back({{{ends[0], -1}, {ends[1], 1}}, width_m * spec.factor(ends)});
    lengths_m.push_back(shapes::span_of(ends, rest).norm());
  }
  std::vector<Hinge> hinges;
  for (int node = 0; node < rest.cols(); ++node) {
    for (const auto& [last, before] : arms[node]) {
      for (const auto& [next, after] : arms[node]) {
        const double from_m = lengths_m[before];
        const double to_m = lengths_m[after];
        if (last < next && shapes::span_of({last, next}, rest).norm() > 0.98 * (from_m + to_m)) {
          weave->passages.push_back({before, after});
          hinges.push_back({{{last, 1 / from_m}, {node, -1 / from_m - 1 / to_m}, {next, 1 / to_m}},
                            2 * weave->links[before].weight / (from_m + to_m)});
          couple(hinges.back().turn, body.couplings);
        }
      }
    }
  }
  body.viscoelasticity.add(Bending(std::move(hinges), material.bending, HUGE_VAL));

  const double pitch_m = Eigen::VectorXd::Map(lengths_m.data(), std::ssize(lengths_m)).mean();
  weave->modulus = material.stiffness;
  weave->shear_j = material.bending / 2;  // A cell has two triangles.
  weave->jam_j = material.stiffness * square(pitch_m) / 2;
  weave->diameter_m = material.thickness_m;
  weave->crimp = std::min(material.thickness_m / pitch_m, 1.0);
  weave->jam_cosine = std::sqrt(1 - square(weave->crimp));
  weave->preload_n =
      24 * material.bending * weave->crimp / pitch_m;  // Of a beam that is guided at both ends.
  weave->friction = material.friction;
  body.histories.emplace_back(
      [weave, lengths_m](const Points& /*nodes*/) { return std::make_shared<Yarns>(weave, lengths_m); });
}

}  // namespace limber::physics::builders

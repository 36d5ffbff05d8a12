#include "physics/contact/grasps.hpp"

#include "core/archive.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

bool has_orientation(const Gripper& gripper) {
  return gripper.orientation && std::isnormal(gripper.orientation->norm());
}

/// The element that is held, which fixes a direction or a plane, and whatever else a finger covers.
std::map<int, Eigen::Vector3d> clamped_by(const Gripper& gripper, const shapes::MaterialPoint& point,
                                          const Mesh& mesh) {
  constexpr double finger_m = 0.012;
  const Eigen::Vector3d held = point.anchor().of(mesh.vertices);
  std::map<int, Eigen::Vector3d> clamped;
  for (int vertex = 0; vertex < mesh.vertices.cols(); ++vertex) {
    if ((!mesh.triangles.empty() && (mesh.vertices.col(vertex) - held).norm() < finger_m) ||
        std::ranges::count(point.anchor(), vertex, &shapes::Stencil::Term::index) > 0) {
      clamped[vertex] =
          gripper.orientation->normalized().inverse() * (mesh.vertices.col(vertex) - gripper.position);
    }
  }
  return clamped;
}

}  // namespace

bool can_grasp(const Eigen::Vector3d& gripper, const Mesh& mesh) {
  constexpr double grasping_distance_m = 0.04;  // Fingers hide what they hold, so the model may stop short.
  return gripper.allFinite() &&
         shapes::MaterialPoint(gripper, mesh).offset().norm() < grasping_distance_m + mesh.radius_m;
}

std::vector<Spring> Grasps::pins(std::span<const Gripper> grippers, double stiffness) const {
  std::vector<Spring> springs;
  for (const Gripper& gripper : grippers) {
    const auto grasp = held_.find(gripper.id);
    if (grasp == held_.end() || !gripper.position.allFinite() || grasp->second.doubted_from) {
      continue;
    }
    const auto& [point, clamped, doubted_from] = grasp->second;
    if (clamped.empty() || !has_orientation(gripper)) {
      springs.push_back({point.anchor(), gripper.position - point.offset(), in_all_directions(stiffness)});
      continue;
    }
    for (const auto& [vertex, place] : clamped) {
      springs.push_back({{{vertex, 1}},
                         gripper.position + gripper.orientation->normalized() * place,
                         in_all_directions(stiffness)});
    }
  }
  return springs;
}

void Grasps::update(const std::vector<Gripper>& grippers, const Mesh& mesh, double doubtful_m) {
  constexpr double telling_doubts = 4;  // A move of so many times `doubtful_m` tells whether a point follows,
  constexpr double lag_share = 0.4;     // which it does if it lags by less than this share of the move.
  std::erase_if(held_, [&](const auto& grasp) {
    return std::ranges::find(grippers, grasp.first, &Gripper::id) == grippers.end();
  });
  for (const Gripper& gripper : grippers) {
    if (const auto found = held_.find(gripper.id); found != held_.end()) {
      auto& [point, clamped, doubted_from] = found->second;
      point.follow(mesh);
      const double move_m = doubted_from ? (gripper.position - *doubted_from).norm() : 0;
      const double lag_m = (point.anchor().of(mesh.vertices) + point.offset() - gripper.position).norm();
      if (lag_m > lag_share * std::max(move_m, telling_doubts * doubtful_m)) {
        held_.erase(found);
      } else if (move_m > telling_doubts * doubtful_m) {
        doubted_from.reset();
      }
    }
    if (!held_.contains(gripper.id) && can_grasp(gripper.position, mesh)) {
      const shapes::MaterialPoint point(gripper.position, mesh);
      held_.emplace(gripper.id, Grasp{point,
                                      has_orientation(gripper) ? clamped_by(gripper, point, mesh)
                                                               : std::map<int, Eigen::Vector3d>(),
                                      point.offset().norm() > doubtful_m ? std::optional(gripper.position)
                                                                         : std::nullopt});
    }
  }
}

void Grasps::reconsider(const std::vector<Gripper>& grippers, const Mesh& mesh, int first_new) {
  for (const Gripper& gripper : grippers) {
    if (gripper.position.allFinite() &&
        shapes::closest_on_mesh(gripper.position, mesh).element >= first_new) {
      held_.erase(gripper.id);
    }
  }
}

void Grasps::serialise(const Archive& archive, const Mesh& rest, const Mesh& now) {
  struct Described {
    int id = 0;
    shapes::MaterialPoint::Description point = shapes::MaterialPoint::Description::Zero();
    /// Each vertex's place in the rest shape, and then in the gripper's frame.
    std::vector<Eigen::Vector<double, 6>> clamped{};
    std::optional<Eigen::Vector3d> doubted_from{};
  };
  std::vector<Described> all;
  for (const auto& [id, grasp] : held_) {
    all.push_back({id, grasp.point.described(rest, now), {}, grasp.doubted_from});
    for (const auto& [vertex, place] : grasp.clamped) {
      all.back().clamped.emplace_back() << rest.vertices.col(vertex), place;
    }
  }
  archive.list("grasps", all, [](const Archive& part, Described& grasp) {
    part.serialise("gripper", grasp.id);
    part.serialise("point", grasp.point);
    part.serialise("clamped", grasp.clamped);
    part.serialise("doubted_from", grasp.doubted_from);
  });
  if (!archive.is_read()) {
    return;
  }
  held_.clear();
  for (const auto& [id, point, clamped, doubted_from] : all) {
    Grasp grasp{shapes::MaterialPoint(point, rest, now), {}, doubted_from};
    for (const Eigen::Vector<double, 6>& places : clamped) {
      const int vertex = shapes::nearest_column(rest.vertices, places.head<3>());
      grasp.clamped[vertex] = places.tail<3>();
    }
    held_.emplace(id, grasp);
  }
}

std::vector<Gripper> moved(const Eigen::Affine3d& map, std::vector<Gripper> grippers) {
  for (Gripper& gripper : grippers) {
    gripper.position = map * gripper.position;
    if (gripper.orientation) {
      gripper.orientation = Eigen::Quaterniond(map.rotation()) * *gripper.orientation;
    }
  }
  return grippers;
}

}  // namespace limber::physics

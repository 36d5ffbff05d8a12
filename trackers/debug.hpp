#pragma once
#include <fmt/core.h>
#include <fstream>
#include "trackers/model.hpp"
#include "trackers/verdict.hpp"
namespace limber {
inline void debug(const View& view, const Verdict& verdict, const Model&, const Motion& motion,
                  double error) {
  static const char* dir = std::getenv("DBG");
  static int n = 0;
  if (!dir)
    return;
  std::ofstream f(fmt::format("{}/{}.bin", dir, n), std::ios::binary);
  f.write((const char*)view.frame().object.data, view.frame().object.total());
  f.write((const char*)view.frame().background.data, view.frame().object.total());
  std::ofstream t(fmt::format("{}/{}.txt", dir, n));
  for (int i = 0; i < view.mesh().vertices.cols(); ++i)
    t << view.mesh().vertices.col(i).transpose() << ' ' << int(verdict.sights[i]) << ' '
      << (i < motion.support.cols() ? motion.support.col(i).norm() : 0) << ' ' << error << '\n';
  if (n == 0) {
    std::ofstream e(fmt::format("{}/tri.txt", dir));
    for (auto& a : view.mesh().triangles)
      e << a[0] << ' ' << a[1] << ' ' << a[2] << '\n';
    fmt::print(stderr, "noise {} radius {} verts {} nodes {}\n", view.frame().noise_per_m,
               view.mesh().radius_m, view.mesh().vertices.cols(), motion.position.cols());
  }
  ++n;
}
}  // namespace limber

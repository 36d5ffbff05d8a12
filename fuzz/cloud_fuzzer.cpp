#include "fuzz/fuzzing.hpp"
#include "vision/recordings/clouds/cloud_file.hpp"

void limber::fuzz::feed(std::string_view bytes) {
  for (const char* const name : {"input.pcd", "input.ply"}) {
    allowing_refusal([&] { return recordings::read_cloud(as_file(bytes, name), 1); });
  }
}

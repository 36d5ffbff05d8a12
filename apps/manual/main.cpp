// Writes the man page and the shells' completions into the current folder, when limber is built.

#include <iostream>

#include "apps/manual/usage.hpp"
#include "vision/recordings/files.hpp"

int main() try {
  using namespace limber::apps;
  const Usage program = program_usage();
  limber::recordings::write_bytes("limber.1", man_page(program));
  limber::recordings::write_bytes("limber.bash", bash_completion(program));
  limber::recordings::write_bytes("_limber", zsh_completion(program));
  limber::recordings::write_bytes("limber.fish", fish_completion(program));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

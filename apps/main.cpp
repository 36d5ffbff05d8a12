#include "apps/commands/commands.hpp"

int main(int argc, char** argv) {
  return limber::apps::run_command_line({argv + 1, argv + argc});
}

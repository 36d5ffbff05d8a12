// Takes limber's arguments, and only says whether the command line would accept them.

#include "apps/commands/commands.hpp"

int main(int argc, char** argv) {
  return limber::apps::run_command_line({argv + 1, argv + argc}, limber::apps::Effect::only_parse);
}

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <limber/error.hpp>
#include <opencv2/core/utility.hpp>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "apps/console.hpp"
#include "apps/track/settings.hpp"

namespace limber::apps {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

int report_wrong_call(const CLI::App& program, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const std::vector<std::string> unknown = program.remaining();
  const bool is_unknown_command = chosen.empty() && !unknown.empty() && !unknown.front().starts_with('-');
  std::string cause = is_unknown_command ? fmt::format("{} is no command", unknown.front()) : error.what();
  // Its value would otherwise be blamed, as one source too many.
  for (const std::string& word : program.remaining(true)) {
    if (word.starts_with("--") && word.size() > 2 && !chosen.empty()) {
      cause = fmt::format("{} is no option of `limber {}`", word.substr(0, word.find('=')),
                          chosen.front()->get_name());
      break;
    }
  }
  print_error(fmt::format("{}. See `limber {}--help`.", cause,
                          chosen.empty() ? "" : chosen.front()->get_name() + " "));
  return exit_bad_input;
}

}  // namespace

void define_program(CLI::App& program) {
  program.name("limber");
  program.description(
      "Tracks things that change shape: ropes, cloth and soft solids with depth; outlines, curves, patches "
      "and landmarks in video.");
  program.set_version_flag("--version", "limber " LIMBER_VERSION);
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(26);
  add_track_command(program);
  add_info_command(program);
  add_convert_command(program);
  add_devices_command(program);
  add_segment_command(program);
  add_learn_command(program);
  add_fit_command(program);
  add_physics_commands(program);
  add_design_command(program);
  add_wrinkle_command(program);
  add_demo_command(program);
  add_benchmark_command(program);
  // The others start no threads but OpenCV's.
  for (CLI::App* const command : program.get_subcommands({})) {
    if (command->get_option_no_throw("--threads") == nullptr) {
      const auto threads = std::make_shared<int>(available_cores());
      add_threads_option(*command, *threads);
      command->parse_complete_callback(
          [threads] { cv::setNumThreads(std::min(*threads, available_cores())); });
    }
  }
}

int run_command_line(std::vector<std::string> arguments, Effect effect) {
  CLI::App program;
  define_program(program);
  if (effect == Effect::only_parse) {
    program.parse_complete_callback([] { throw CLI::Success(); });  // It comes before a command's own.
  }
  try {
    std::ranges::reverse(arguments);  // CLI11 takes them from the back.
    program.parse(arguments);
    if (program.get_subcommands().empty()) {
      print_note(program.help());
      return exit_bad_input;
    }
    // Whoever reads a stream may leave when they have had enough.
    const CLI::Option* const stream = program.get_subcommands().front()->get_option_no_throw("--stream");
    if (!std::cout.flush() && (stream == nullptr || stream->empty())) {
      throw std::runtime_error("the standard output could not be written.");
    }
    return 0;
  } catch (const CLI::Success& request) {
    return program.exit(request);
  } catch (const CLI::ParseError& error) {
    return report_wrong_call(program, error);
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    print_error(error.what());
    return exit_failure;
  }
}

}  // namespace limber::apps

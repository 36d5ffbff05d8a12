#pragma once

#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace limber::apps {

/// The manual's commands that need a camera or a person are only parsed.
enum class Effect { run, only_parse };

/// Runs the program and returns its exit status: 0 done, 2 a wrong call or bad input, 1 anything else.
int run_command_line(std::vector<std::string> arguments, Effect effect = Effect::run);

/// Gives it its name and all its commands.
void define_program(CLI::App& program);

// Each of these adds one subcommand, with a callback that does its work and throws if it fails.
void add_track_command(CLI::App& program);
void add_info_command(CLI::App& program);
void add_convert_command(CLI::App& program);
void add_devices_command(CLI::App& program);
void add_segment_command(CLI::App& program);
void add_learn_command(CLI::App& program);
void add_fit_command(CLI::App& program);
void add_physics_commands(CLI::App& program);  // calibrate, predict, plan, simulate and warp.
void add_design_command(CLI::App& program);
void add_wrinkle_command(CLI::App& program);
void add_demo_command(CLI::App& program);
void add_benchmark_command(CLI::App& program);

}  // namespace limber::apps

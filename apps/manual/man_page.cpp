#include <fmt/ranges.h>

#include <algorithm>

#include "apps/manual/usage.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

/// Text that roff shows as it is.
std::string roff(std::string_view text) {
  return "\\&" +
         recordings::replaced(
             recordings::replaced(recordings::replaced(recordings::replaced(text, "\\", "\\e"), "-", "\\-"),
                                  "`", "\\(ga"),
             "\n", "\n\\&");
}

std::string man_entry(const OptionUsage& option) {
  const std::string flags = roff(fmt::format("{}", fmt::join(option.flags, ", ")));
  const std::string gap = option.flags.empty() || option.value_name.empty() ? "" : " ";
  std::string text =
      fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}", flags, gap, roff(option.value_name), roff(option.help));
  if (option.is_required) {
    text += ". Required";
  }
  return text + ".\n";
}

std::string man_options(const Usage& command) {
  std::vector<OptionUsage> options = command.options;
  const auto place_of_group = [&](const OptionUsage& option) {
    return std::ranges::find(command.options, option.group, &OptionUsage::group) - command.options.begin();
  };
  std::ranges::stable_sort(options, {}, place_of_group);
  std::string text;
  std::string group = options.front().group;
  for (const OptionUsage& option : options) {
    if (option.group != group) {
      group = option.group;
      text += fmt::format(".PP\n{}:\n", roff(group));
    }
    text += man_entry(option);
  }
  return text;
}

std::string man_section(const Usage& command) {
  std::string text = fmt::format(".SS limber {} [OPTION]...", roff(command.name));
  for (const OptionUsage& option : command.options) {
    if (option.flags.empty()) {
      text += fmt::format(" {}{}", roff(option.value_name), option.repeats ? "..." : "");
    }
  }
  text += fmt::format("\n{}.\n{}", roff(command.description), man_options(command));
  return command.footer.empty() ? text : text + fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.footer));
}

}  // namespace

std::string man_page(const Usage& program) {
  std::string text = fmt::format(R"(.TH LIMBER 1 "" "limber {}" "User Commands"
.SH NAME
limber \- track things that change shape
.SH SYNOPSIS
\fBlimber\fR \fICOMMAND\fR [\fIOPTION\fR]... [\fIARGUMENT\fR]...
.SH DESCRIPTION
{}
.SH OPTIONS
{}.SH COMMANDS
)",
                                 LIMBER_VERSION, roff(program.description), man_options(program));
  for (const Usage& command : program.commands) {
    text += man_section(command);
  }
  return text + R"(.SH EXIT STATUS
0 when done, 2 for a wrong call or bad input, and 1 for any other failure.
.SH SEE ALSO
The manual, which is installed in share/doc/limber.
)";
}

}  // namespace limber::apps

#include "vision/recordings/images/stack_description.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::recordings {
namespace {

std::optional<double> positive_in(std::string_view text) {
  const std::optional<double> value = parse_number(text);
  return value > 0 ? value : std::nullopt;
}

std::optional<double> product_of(std::optional<double> amount, std::optional<double> unit) {
  return amount && unit ? std::optional(*amount * *unit) : std::nullopt;
}

void set_interval(std::optional<double> interval, std::string_view unit, StackDescription& stack) {
  stack.interval_s = product_of(interval, seconds_per(unit));
  if (interval && !stack.interval_s) {
    stack.unknown_time_unit = printable(unit);
  }
}

/// Lines of KEY=VALUE.
void read_imagej(const std::string& description, cv::Vec2d resolution, StackDescription& stack) {
  std::map<std::string_view, std::string_view> values{{"tunit", "sec"}};
  for (const std::string_view line : split(description, "\n")) {
    values[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  stack.channels = positive_in(values["channels"]).value_or(1);
  stack.slices = positive_in(values["slices"]).value_or(1);
  stack.times = positive_in(values["frames"]).value_or(1);
  stack.stated_pages = positive_in(values["images"]).value_or(1);
  set_interval(positive_in(values["finterval"]), values["tunit"], stack);
  const std::optional<double> unit_m = metres_per(values["unit"]);
  if (resolution[0] > 0 && unit_m) {
    Sampling& sampling = stack.sampling;
    sampling.units_per_px = 1 / resolution[0];
    sampling.pixel_size_m = *unit_m / resolution[0];
    const double slice_unit_m = metres_per(values["zunit"]).value_or(*unit_m);
    // ImageJ leaves out a spacing of 1.
    sampling.slice_spacing_px =
        positive_in(values["spacing"]).value_or(1) * slice_unit_m / *sampling.pixel_size_m;
  }
}

/// OME-XML, whose lengths are micrometres and whose times are seconds unless it says otherwise.
void read_ome(const pugi::xml_document& document, StackDescription& stack) {
  const pugi::xpath_node_set all = document.select_nodes("/*/*/*[local-name() = 'Pixels']");
  const pugi::xml_node pixels = all.first().node();
  const auto number = [&](const std::string& name) {
    return positive_in(pixels.attribute(name.c_str()).value());
  };
  const auto length_m = [&](const std::string& name) {
    return product_of(number(name), metres_per(pixels.attribute((name + "Unit").c_str()).as_string("um")));
  };
  stack.positions = static_cast<double>(all.size());
  stack.channels = number("SizeC").value_or(1);
  stack.slices = number("SizeZ").value_or(1);
  stack.times = number("SizeT").value_or(1);
  set_interval(number("TimeIncrement"), pixels.attribute("TimeIncrementUnit").as_string("s"), stack);

  std::map<unsigned, double> times_s;
  for (const pugi::xpath_node plane : pixels.select_nodes("*[local-name() = 'Plane']")) {
    if (const auto time_s = product_of(parse_number(plane.node().attribute("DeltaT").value()),
                                       seconds_per(plane.node().attribute("DeltaTUnit").as_string("s")))) {
      times_s.emplace(plane.node().attribute("TheT").as_uint(), *time_s);
    }
  }
  for (const auto& [place, time_s] : times_s) {
    stack.times_s.push_back(time_s);
  }
  if (std::ranges::adjacent_find(stack.times_s, std::greater_equal()) != stack.times_s.end()) {
    stack.times_s.clear();
  }

  if (const std::optional<double> width_m = length_m("PhysicalSizeX")) {
    stack.sampling = {*width_m / length_m("PhysicalSizeY").value_or(*width_m), width_m,
                      number("PhysicalSizeX"), product_of(length_m("PhysicalSizeZ"), 1 / *width_m)};
  }
}

/// tifffile notes the shape of the array that it saved. Its last two axes, or three with colour, are a
/// page's.
void read_shape_note(const nlohmann::json& shape, StackDescription& stack) {
  std::vector<double> axes;
  for (const nlohmann::json& length : shape) {
    if (length.is_number() && length > 1) {
      axes.push_back(length);
    }
  }
  if (axes.size() >= 4 && axes.back() > 4) {
    stack.times = axes[0];
    stack.channels = axes[1];
  }
}

}  // namespace

StackDescription describe_stack(const std::string& description, cv::Vec2d resolution) {
  StackDescription stack;
  stack.sampling.pixel_aspect = resolution[0] > 0 ? resolution[1] / resolution[0] : 1;
  if (description.starts_with("ImageJ=")) {
    read_imagej(description, resolution, stack);
  } else if (pugi::xml_document document; document.load_string(description.c_str())) {
    read_ome(document, stack);
  } else if (const auto note = nlohmann::json::parse(description, nullptr, false); note.contains("shape")) {
    read_shape_note(note["shape"], stack);
  }
  return stack;
}

}  // namespace limber::recordings

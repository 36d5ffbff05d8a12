#include "vision/recordings/images/stack_description.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>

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
  stack.states_spacing = positive_in(values["spacing"]).has_value();
  set_interval(positive_in(values["finterval"]), values["tunit"], stack);
  const std::optional<double> unit_m = metres_per(values["unit"]);
  // ImageJ keeps the resolution of a screen from a picture that it imports.
  const bool is_a_screens =
      values["unit"].starts_with("inch") && (cvRound(resolution[0]) == 72 || cvRound(resolution[0]) == 96);
  if (resolution[0] > 0 && unit_m && !is_a_screens) {
    Sampling& sampling = stack.sampling;
    sampling.units_per_px = 1 / resolution[0];
    sampling.pixel_size_m = *unit_m / resolution[0];
    const double slice_unit_m = metres_per(values["zunit"]).value_or(*unit_m);
    // ImageJ leaves out a spacing of 1.
    sampling.slice_spacing_px =
        positive_in(values["spacing"]).value_or(1) * slice_unit_m / *sampling.pixel_size_m;
  } else if (const std::optional<double> spacing = positive_in(values["spacing"])) {
    stack.sampling.slice_spacing_px = *spacing * (resolution[0] > 0 ? resolution[0] : 1);
  }
}

/// TiffData elements may place each plane, as Micro-Manager's do in the order in which it took them.
void read_ome_pages(const pugi::xml_node& pixels, StackDescription& stack) {
  if (const std::string order = pixels.attribute("DimensionOrder").value();
      std::ranges::is_permutation(order, std::string("XYZCT")) && order.starts_with("XY")) {
    stack.order = order.substr(2);
  }
  std::set<std::string> files;
  for (const pugi::xpath_node data : pixels.select_nodes("*[local-name() = 'TiffData']")) {
    const auto number = [&](const char* name) { return data.node().attribute(name).as_int(); };
    files.insert(data.node().select_node("*[local-name() = 'UUID']").node().child_value());
    if (number("PlaneCount") <= 1) {
      stack.listed_pages[{number("FirstC"), number("FirstZ"), number("FirstT")}] = std::max(number("IFD"), 0);
    }
  }
  stack.is_in_parts = files.size() > 1;
  if (stack.is_in_parts) {
    stack.listed_pages.clear();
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
  stack.states_spacing = number("PhysicalSizeZ").has_value();
  read_ome_pages(pixels, stack);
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

/// tifffile notes the shape of the array that it saved, and perhaps its axes. The last two, or three with
/// colour, are a page's. Axes without names are taken to be in ImageJ's order.
void read_shape_note(const nlohmann::json& note, StackDescription& stack) {
  std::string names =
      note.contains("axes") && note["axes"].is_string() ? note["axes"].get<std::string>() : "";
  std::vector<double> axes;
  for (const nlohmann::json& length : note["shape"]) {
    if (length.is_number() && (length > 1 || !names.empty())) {
      axes.push_back(std::max(length.get<double>(), 1.0));
    }
  }
  if (names.size() != axes.size()) {
    names = axes.size() < 4 || axes.back() <= 4 ? "" : axes.size() == 4 ? "TC" : "TZC";
  }
  stack.order.clear();
  for (std::size_t axis = names.size(); axis-- > 0;) {
    if (const std::size_t kind = std::string_view("CZT").find(names[axis]); kind != std::string::npos) {
      *std::array{&stack.channels, &stack.slices, &stack.times}.at(kind) = axes[axis];
      stack.order += names[axis];
    }
  }
  stack.order += "CZT";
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
    read_shape_note(note, stack);
  }
  return stack;
}

}  // namespace limber::recordings

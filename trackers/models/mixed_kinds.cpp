#include "trackers/models/mixed_kinds.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>
#include <sstream>

#include "trackers/models/recipes.hpp"

namespace limber::tracking {

std::map<int, std::string> kinds_by_label(std::string_view object) {
  std::map<int, std::string> kinds;
  std::istringstream list{std::string(object)};
  for (std::string item; std::getline(list, item, ',');) {
    std::istringstream words(item);
    int label = 0;
    char equals = 0;
    std::string kind;
    if (!(words >> label >> equals >> kind) || equals != '=' || label < 1 || is_mixed(kind) ||
        words >> equals || !kinds.emplace(label, kind).second) {
      throw InputError(
          fmt::format("\"{}\" is no list of kinds: give each label once, as in 1=rope,2=cloth", object));
    }
    if (!needs_depth(kind)) {
      throw InputError(
          fmt::format("only ropes, cloths and solids can share a run: track the {} by itself", kind));
    }
  }
  return kinds;
}

TrackerOptions options_of_label(TrackerOptions options, int label) {
  if (!is_mixed(options.object)) {
    return options;
  }
  if (!options.model.empty() || options.shape.index() != 0 || options.length_m || options.material ||
      options.learns_material || !options.plugins.empty()) {
    throw InputError(
        "a model, a shape, a length, a material and plug-ins are for one kind: leave them out, or track each "
        "kind by itself");
  }
  const std::map<int, std::string> kinds = kinds_by_label(options.object);
  if (!kinds.contains(label)) {
    throw InputError(
        fmt::format("\"{}\" has no kind for the mask's label {}: add one", options.object, label));
  }
  options.object = kinds.at(label);
  return options;
}

}  // namespace limber::tracking

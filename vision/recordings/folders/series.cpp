#include "vision/recordings/folders/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <span>

#include "vision/recordings/files.hpp"
#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/text/text.hpp"
#include "vision/recordings/text/units.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;
using Stems = std::vector<std::string>;

/// The units of a duration in a name, for a regular expression. Days are apart, since "3d" is seldom one.
constexpr std::string_view duration_units = "min|msec|ms|us|sec|[hms]";

/// What `read` gives for each name, or nothing unless it can read them all.
template <typename Name, typename Value>
std::vector<Value> read_each(const std::vector<Name>& names, std::optional<Value> (&read)(const Name&)) {
  std::vector<Value> values;
  for (const Name& name : names) {
    const std::optional<Value> value = read(name);
    if (!value) {
      return {};
    }
    values.push_back(*value);
  }
  return values;
}

template <typename Value>
bool rise(const std::vector<Value>& values) {
  return !values.empty() && std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

double matched_number(const std::ssub_match& digits) {
  return parse_number(digits.str()).value_or(0);
}

double matched_fraction(const std::ssub_match& digits) {
  return parse_number("0." + digits.str() + "0").value_or(0);
}

/// Such as 2024-03-05, 2024-03-05_10-15-00.250, IMG_20240305_101500 or "2024-03-05 at 1.15.00 PM".
std::optional<double> date_in(const std::string& stem) {
  static const std::regex form(
      R"((?:^|\D)((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)(?:\D{0,4}([012]\d|\d(?=\.))\D?([0-5]\d)(?:\D?([0-5]\d)(?:[._,-]?(\d{1,9}))?)?(?:\W{0,3}([AP])M)?)?(?!\d))");
  std::smatch part;
  if (!std::regex_search(stem, part, form)) {
    return std::nullopt;
  }
  const auto day = std::chrono::year(std::stoi(part[1])) / std::stoi(part[2]) / std::stoi(part[3]);
  const auto days = static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count());
  const double hours = part[8].matched ? std::fmod(matched_number(part[4]), 12) + (part[8] == "P" ? 12 : 0)
                                       : matched_number(part[4]);
  const double minutes = (24 * days + hours) * 60 + matched_number(part[5]);
  const bool is_set_off =
      part[4].matched || part[3].second - part[1].first > 8;  // Eight digits may be a count.
  return day.ok() && is_set_off
             ? std::optional(60 * minutes + matched_number(part[6]) + matched_fraction(part[7]))
             : std::nullopt;
}

/// For 31-01-2024 and 01-31-2024. Where the names can be read both ways, the one that spans less time is
/// meant.
std::vector<double> dates_with_the_year_last(const Stems& stems) {
  static const std::regex form(R"((^|\D)(\d\d)[-_.](\d\d)[-_.]((?:19|20)\d\d)(?!\d))");
  const auto span_s = [](const std::vector<double>& times_s) {
    return times_s.empty() ? HUGE_VAL : std::ranges::max(times_s) - std::ranges::min(times_s);
  };
  std::vector<double> best;
  for (const char* const order : {"$1$4-$3-$2", "$1$4-$2-$3"}) {
    Stems turned(stems.size());
    std::ranges::transform(stems, turned.begin(),
                           [&](const std::string& stem) { return std::regex_replace(stem, form, order); });
    const std::vector<double> times_s = turned == stems ? std::vector<double>() : read_each(turned, date_in);
    best = span_s(times_s) < span_s(best) ? times_s : best;
  }
  return best;
}

/// Seconds since 1970 or thousandths of them, with or without decimals. ROS parts them from their
/// nanoseconds.
std::optional<double> stamp_in(const std::string& stem) {
  static const std::regex form(
      R"((?:^|[^\d.])((?!1000)[12]\d{9}(?:\d{3}){0,3})(?:\.(\d+)|[_-](\d{9}|\d{6}))?(?!\d))");
  std::smatch part;
  if (!std::regex_search(stem, part, form)) {
    return std::nullopt;
  }
  return stamp_in_seconds(matched_number(part[1]) + matched_fraction(part[2].matched ? part[2] : part[3]));
}

/// Such as t_250ms, 15min or 00d02h30m.
std::optional<double> duration_in(const std::string& stem) {
  static const std::regex form(fmt::format(R"((_-)?(\d+(?:\.\d+)?)(d(?=\d)|{})(?![a-z]))", duration_units));
  std::optional<double> sum_s;
  for (std::sregex_iterator part(stem.begin(), stem.end(), form); part != std::sregex_iterator(); ++part) {
    const std::string unit = (*part)[3];
    // Metres, unless hours come before or seconds after.
    if (unit != "m" || sum_s || (part->suffix().length() > 0 && std::isdigit(*part->suffix().first) != 0)) {
      sum_s = sum_s.value_or(0) +
              ((*part)[1].matched ? -1 : 1) * matched_number((*part)[2]) * seconds_per(unit).value_or(60);
    }
  }
  return sum_s;
}

/// A name that ends in a number with a point in it.
struct Decimal {
  std::string prefix;
  std::string whole;
  std::string fraction;

  [[nodiscard]] double value() const { return parse_number(whole + "." + fraction).value_or(0); }
};

/// Empty unless all names are one prefix and a decimal.
std::vector<Decimal> decimals_in(const Stems& stems) {
  static const std::regex form(R"((|.*[^\d.])(\d+)\.(\d+))");
  std::vector<Decimal> decimals;
  for (const std::string& stem : stems) {
    std::smatch part;
    if (!std::regex_match(stem, part, form) || (!decimals.empty() && part[1] != decimals.front().prefix)) {
      return {};
    }
    decimals.push_back({part[1], part[2], part[3]});
  }
  return decimals;
}

bool count_by_ones(const std::vector<std::size_t>& numbers) {
  std::size_t ones = 0;
  for (std::size_t place = 1; place < numbers.size(); ++place) {
    ones += static_cast<std::size_t>(numbers[place] - numbers[place - 1] == 1);
  }
  return ones > 0 && 2 * ones + 1 >= numbers.size();
}

/// The point in cam1.0042 parts a name from a frame's number. That in 1.042 is a decimal point.
bool are_dotted_numbers(const std::vector<Decimal>& decimals, const std::vector<std::size_t>& numbers) {
  constexpr std::size_t digits_of_a_date = 10;
  const Decimal& first = decimals.front();
  if (numbers.empty() || first.whole != decimals.back().whole || first.whole.size() >= digits_of_a_date) {
    return false;
  }
  if (first.prefix.empty()) {
    return first.fraction.size() < 3 && count_by_ones(numbers);
  }
  const bool ends_a_word =
      std::isalpha(static_cast<unsigned char>(first.prefix.back())) != 0 && first.prefix != "t";
  return ends_a_word || count_by_ones(numbers);
}

/// Sorts the files by their decimals, and takes those as times unless they could be anything.
void read_decimals(std::vector<Decimal> decimals, Series& series) {
  std::multimap<double, fs::path> by_value;
  for (std::size_t place = 0; place < decimals.size(); ++place) {
    by_value.emplace(decimals[place].value(), series.files[place]);
  }
  // librealsense's rs-convert writes milliseconds, always with so many places.
  constexpr std::size_t places_of_rs_convert = 14;
  const auto places = [](const Decimal& each) { return each.fraction.size(); };
  const std::size_t most_places = places(std::ranges::max(decimals, {}, places));
  const std::string& prefix = decimals.front().prefix;
  const bool is_in_ms = prefix.ends_with('_') && most_places == places_of_rs_convert &&
                        places(std::ranges::min(decimals, {}, places)) == places_of_rs_convert;
  series = {};
  for (const auto& [value, file] : by_value) {
    series.files.push_back(file);
    if (prefix.empty() || most_places >= 3 || stamp_in(file.stem())) {
      series.times_s.push_back(is_in_ms ? value / 1000 : stamp_in_seconds(value));
    }
  }
}

/// Names such as 0kN, 0.25kN and 0.5kN go by their values, which are no times.
void sort_by_quantity(const Stems& stems, Series& series) {
  static const std::regex form(R"((|.*[^\d.])(\d+(\.\d+)?)( ?(?:[A-Za-z]{2,}|[N%])(?:_[01])?))");
  std::map<double, fs::path> by_value;
  std::set<std::string> rests;
  bool has_point = false;
  for (std::size_t place = 0; place < stems.size(); ++place) {
    if (std::smatch part; std::regex_match(stems[place], part, form)) {
      by_value.emplace(matched_number(part[2]), series.files[place]);
      rests.insert(part[1].str() + '*' + part[4].str());
      has_point = has_point || part[3].matched;
    }
  }
  if (has_point && rests.size() == 1 && by_value.size() == stems.size()) {
    series = {};
    std::ranges::for_each(by_value, [&](const auto& each) { series.files.push_back(each.second); });
  }
}

/// The last number in each name, other than that of a camera, as in T-0042_0.
std::vector<std::size_t> numbers_in(std::vector<fs::path> files) {
  const auto ends_in = [&](std::string_view camera) {
    return std::ranges::all_of(files,
                               [&](const fs::path& file) { return file.stem().native().ends_with(camera); });
  };
  for (fs::path& file :
       files.size() > 1 && (ends_in("_0") || ends_in("_1")) ? files : std::span<fs::path>()) {
    file = file.stem().string().substr(0, file.stem().native().size() - 2) + ".x";
  }
  return read_each(files, number_in);
}

bool differ_only_in_times(const Stems& stems) {
  static const std::regex time(fmt::format(R"(-?\d[\d.]*(?:d|{})?|[AP]M)", duration_units));
  const std::string rest = stems.empty() ? "" : std::regex_replace(stems.front(), time, "");
  return std::ranges::all_of(
      stems, [&](const std::string& stem) { return std::regex_replace(stem, time, "") == rest; });
}

/// Puts the files in the order of their times, unless two have the same.
bool take_times(const std::vector<double>& times_s, Series& series) {
  std::map<double, fs::path> by_time;
  for (std::size_t place = 0; place < times_s.size(); ++place) {
    by_time.emplace(times_s[place], series.files[place]);
  }
  if (by_time.empty() || by_time.size() != series.files.size()) {
    return false;
  }
  series = {{}, {}, {}, rise(times_s) ? series.numbers : std::vector<std::size_t>()};
  for (const auto& [time_s, file] : by_time) {
    series.files.push_back(file);
    series.times_s.push_back(time_s);
  }
  return true;
}

/// A name with "*" for its numbers, but for those of a camera, a channel or a slice beside another.
std::string stream_of(const std::string& stem) {
  static const std::regex stream_number(R"((^|[^a-z])(c|ch|channel|w|z|cam|camera)_?\d+)", std::regex::icase);
  std::smatch kept;
  const bool has_both = stem.find_first_of("cCwWzZ") != std::string::npos &&
                        std::regex_search(stem, kept, stream_number) &&
                        number_in(kept.prefix().str() + "_" + kept.suffix().str() + ".x");
  std::string pattern;
  for (std::ptrdiff_t place = 0; place < std::ssize(stem); ++place) {
    const bool is_kept = has_both && place >= kept.position() && place < kept.position() + kept.length();
    if (is_kept || std::isdigit(static_cast<unsigned char>(stem[place])) == 0) {
      pattern += stem[place];
    } else if (!pattern.ends_with('*')) {
      pattern += '*';
    }
  }
  return replaced(pattern, "*.*", "*");  // 0.5kN and 1kN are of one series.
}

Series in_order(std::vector<fs::path> files) {
  Series series{.files = std::move(files), .times_s = {}};
  if (std::vector<std::size_t> numbers = numbers_in(series.files); rise(numbers)) {
    series.numbers = std::move(numbers);
  }
  Stems stems(series.files.size());
  std::ranges::transform(series.files, stems.begin(),
                         [](const fs::path& file) { return file.stem().string(); });
  const std::vector<Decimal> decimals = decimals_in(stems);

  // A padded counter would pass for the end of a date or the fraction of a stamp.
  const bool is_counted = count_by_ones(series.numbers);
  for (std::size_t place = 0; is_counted && place < stems.size(); ++place) {
    static const std::regex counter(R"([_-]00\d+$)");
    stems[place] = std::regex_replace(stems[place], counter, "");
  }
  // Names that differ in more than their times may be of several series, and keep their order.
  const auto take = [&](const std::vector<double>& times_s) {
    return (rise(times_s) || differ_only_in_times(stems)) && take_times(times_s, series);
  };
  if (!take(dates_with_the_year_last(stems)) && !take(read_each(stems, date_in))) {
    if (!decimals.empty() && !are_dotted_numbers(decimals, series.numbers)) {
      read_decimals(decimals, series);
    } else if (!take(read_each(stems, stamp_in)) && !take(read_each(stems, duration_in))) {
      sort_by_quantity(stems, series);
    }
  }
  if (rise(series.times_s)) {
    series.time_source = time_sources::file_names;
    series.numbers = is_counted ? series.numbers : std::vector<std::size_t>();
  } else {
    series.times_s.clear();
  }
  return series;
}

}  // namespace

/// Programs for image correlation call the unloaded image the reference.
Series series_named(std::vector<fs::path> files) {
  static const std::regex form("(^|[^a-z])ref(erence)?($|[^a-z])", std::regex::icase);
  const auto is_reference = [](const fs::path& file) {
    return std::regex_search(file.stem().string(), form);
  };
  Series series = in_order(files);
  if (std::ranges::count_if(files, is_reference) == 1 && series.times_s.empty()) {
    const fs::path reference = *std::ranges::find_if(files, is_reference);
    std::erase(files, reference);
    series = {in_order(std::move(files)).files, {}};
    series.files.insert(series.files.begin(), reference);
    const std::vector<std::size_t> numbers = numbers_in(series.files);
    series.numbers = rise(numbers) ? numbers : series.numbers;
  }
  return series;
}

std::vector<std::size_t> frames_counted_by(const std::vector<std::size_t>& numbers) {
  std::multiset<std::size_t> steps;
  for (std::size_t place = 1; place < numbers.size(); ++place) {
    steps.insert(numbers[place] - numbers[place - 1]);
  }
  const std::size_t stride = steps.empty() ? 1 : *steps.begin();
  const auto is_whole = [&](std::size_t step) { return step % stride == 0; };
  if (3 * steps.count(stride) < steps.size() || !std::ranges::all_of(steps, is_whole)) {
    return {};
  }
  std::vector<std::size_t> frames(numbers.size());
  std::ranges::transform(numbers, frames.begin(),
                         [&](std::size_t number) { return (number - numbers.front()) / stride; });
  return frames;
}

void require_one_stream(const Series& series) {
  static const std::regex time(fmt::format(R"(-?\d+(?:\.\d+)?(?:d|{})(?![a-z])|[AP]M)", duration_units));
  const std::vector<fs::path>& files = series.files;
  const fs::path folder = files.front().parent_path();
  std::map<std::string, std::size_t> sizes;
  std::vector<std::string> streams;
  const bool is_stereo =
      files.size() > 2 && std::ranges::all_of(files, [](const fs::path& file) {
        return file.stem().native().ends_with("_0") || file.stem().native().ends_with("_1");
      });
  for (const fs::path& file : files) {
    const bool has_twin = !streams.empty() && files[streams.size() - 1].stem() == file.stem();
    // 30min and 1h are of one series.
    streams.push_back(stream_of(
        series.times_s.empty() ? file.stem().string() : std::regex_replace(file.stem().string(), time, "0")));
    streams.back().back() = is_stereo ? file.stem().native().back() : streams.back().back();
    ++sizes[streams.back()];
    if (has_twin) {
      reject(folder, fmt::format("has both {} and {}. Name the frames by a pattern, such as '{}'.",
                                 files[streams.size() - 2].filename().string(), file.filename().string(),
                                 (folder / ("*" + file.extension().string())).string()));
    }
  }
  std::erase_if(sizes, [](const auto& stream) { return stream.second < 2; });
  const auto in_streams =
      std::ranges::count_if(streams, [&](const std::string& each) { return sizes.contains(each); });
  // Names that hold a hash fall into many streams by chance, but most of them into none.
  if (sizes.size() > 1 && 10 * in_streams > 9 * std::ssize(files) - 10) {
    const std::string& first = sizes.begin()->first;
    reject(folder,
           fmt::format(
               "has pictures of several series, among them {} and {}. Name one by its pattern, such as "
               "'{}.*', or give '{}' to take them all in turn.",
               first, std::next(sizes.begin())->first, (folder / first).string(), (folder / "*").string()));
  }
}

}  // namespace limber::recordings

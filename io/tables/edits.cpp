#include <fmt/core.h>

#include <limber/io/tables.hpp>

#include "vision/recordings/text/csv_reader.hpp"

namespace limber::io {

LineageEdits read_edits(const std::filesystem::path& file) {
  recordings::CsvReader table(file, {{"object", "parent"}, {"object", "same_as"}});
  const auto label_in = [&](std::string_view column) {
    if (table.index(column) > UINT16_MAX) {
      table.reject_row(
          fmt::format("{} is no label. Take one from the result's frames.csv.", table.text(column)));
    }
    return static_cast<int>(table.index(column));
  };
  LineageEdits edits;
  while (table.next_row()) {
    const int label = label_in("object");
    if (table.gives("parent") == table.gives("same_as")) {
      table.reject_row("an edit needs either a parent or a same_as. Give one of the two in each row.");
    }
    const bool is_join = table.gives("same_as");
    const int other = label_in(is_join ? "same_as" : "parent");
    if (other >= label || (is_join && other == 0)) {
      table.reject_row(
          fmt::format("{} is no earlier label than {}. Give the later one as the object.", other, label));
    }
    if ((is_join ? edits.joins : edits.parents).try_emplace(label, other).first->second != other) {
      table.reject_row(fmt::format("{} has been edited otherwise above. Keep one of the two rows.", label));
    }
  }
  return edits;
}

}  // namespace limber::io

#pragma once

#include <toml++/toml.h>

#include <Eigen/Core>
#include <filesystem>
#include <limber/physics/material.hpp>
#include <optional>
#include <set>

namespace limber::tracking {

/// Reads TOML as people save it: a lone number may have a decimal comma. Throws InputError.
[[nodiscard]] toml::table read_toml(const std::filesystem::path& file);

/// The values of a table, whose keys may be in any letter case. Every failure is an InputError that names the
/// file and the line. It does not keep the table alive.
class TomlTable {
 public:
  TomlTable(const toml::table& table, std::filesystem::path file) : table_(&table), file_(std::move(file)) {}

  [[nodiscard]] bool has(std::string_view key) { return find(key) != nullptr; }
  [[nodiscard]] bool has_table(std::string_view key);

  // With no fallback, the key must be there.
  [[nodiscard]] double number(std::string_view key, std::optional<double> fallback = {});
  [[nodiscard]] int whole_number(std::string_view key, int least, int most, std::optional<int> fallback = {});
  [[nodiscard]] bool flag(std::string_view key, bool fallback);
  [[nodiscard]] std::string word(std::string_view key);  ///< In lower case. Empty if it is missing.
  [[nodiscard]] std::filesystem::path path(std::string_view key);
  [[nodiscard]] Eigen::VectorXd numbers(std::string_view key, int count);
  [[nodiscard]] Eigen::MatrixXd lists(std::string_view key, int count);  ///< A column for each inner list.
  [[nodiscard]] std::vector<TomlTable> tables(std::string_view key);     ///< None, one or a list.

  /// Refuses any key that nobody has asked for.
  void finish() const;

  [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  [[nodiscard]] const toml::node* find(std::string_view key);
  [[nodiscard]] const toml::node& needed(std::string_view key);
  [[nodiscard]] Eigen::VectorXd numbers_in(const toml::node& list, std::string_view key, int count) const;

  const toml::table* table_;
  std::filesystem::path file_;
  std::set<std::string, std::less<>> asked_;
};

/// See `read_material`.
[[nodiscard]] Material material_in(TomlTable table, std::string_view object);

}  // namespace limber::tracking

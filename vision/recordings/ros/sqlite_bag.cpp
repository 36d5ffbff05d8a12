#include <fmt/core.h>
#include <sqlite3.h>

#include <cctype>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/ros/bag.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

namespace fs = std::filesystem;
using Statement = std::shared_ptr<sqlite3_stmt>;

/// As immutable, so that SQLite puts no lock or journal beside the user's file. But a recorder that crashed
/// has its last messages in a log, which only an ordinary opening reads. And the size of an immutable file is
/// taken before it can be corrected.
std::string database_address(const fs::path& file, bool ends_within_page) {
  std::string address = "file:";
  for (const unsigned char letter : fs::absolute(file).string()) {
    address += std::isalnum(letter) != 0 ? std::string(1, static_cast<char>(letter))
                                         : fmt::format("%{:02X}", letter);
  }
  if (fs::exists(file.string() + "-wal")) {
    return address + "?mode=ro";
  }
  return address + (ends_within_page ? "?mode=ro&nolock=1" : "?immutable=1");
}

std::string_view column_bytes(const Statement& row, int column) {
  const auto* const bytes = static_cast<const char*>(sqlite3_column_blob(row.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(row.get(), column))};
}

/// The methods of a file, but for its size. SQLite would fill up a page that is cut short with zeros, and
/// these would pass for an image's pixels.
struct WholePages : sqlite3_io_methods {
  sqlite3_int64 bytes = 0;
};

/// The sqlite3 storage of rosbag2.
class SqliteBag final : public Bag {
 public:
  explicit SqliteBag(const fs::path& file) {
    set_format("SQLite bag");
    const std::optional<std::uint64_t> whole_bytes = measure(file);
    sqlite3* opened = nullptr;
    sqlite3_open_v2(database_address(file, whole_bytes.has_value()).c_str(), &opened,
                    SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
    database_.reset(opened);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, max_block_bytes);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);  // A view could compute for ever.
    // Without this, a file that is shorter than its header says is refused whole.
    sqlite3_db_config(opened, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);

    if (whole_bytes) {
      keep_to(*whole_bytes);
    }

    std::map<sqlite3_int64, std::size_t> counts;
    for (const Statement row = query("SELECT topic_id FROM messages NOT INDEXED"); step(row);) {
      ++counts[sqlite3_column_int64(row.get(), 0)];
    }
    for (const Statement row = query("SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'");
         step(row);) {
      const sqlite3_int64 id = sqlite3_column_int64(row.get(), 0);
      add_topic(column_bytes(row, 1), column_bytes(row, 2), counts[id]);
      ids_[printable(column_bytes(row, 1))] = id;
    }
  }

  /// In the order of writing, which needs no index: a crash may have left that behind.
  Messages read(const std::string& topic) override {
    Statement row = query("SELECT timestamp, data FROM messages NOT INDEXED WHERE topic_id = ?");
    sqlite3_bind_int64(row.get(), 1, ids_.contains(topic) ? ids_[topic] : -1);
    return [this, alive = shared_from_this(), row]() mutable -> std::optional<Message> {
      if (!row || !step(row)) {
        row.reset();  // It would start again.
        return std::nullopt;
      }
      const auto bytes = std::make_shared<const std::string>(column_bytes(row, 1));
      return Message{1e-9 * static_cast<double>(sqlite3_column_int64(row.get(), 0)), *bytes, bytes, true};
    };
  }

 private:
  /// The length of its whole pages, if it ends within one.
  std::optional<std::uint64_t> measure(const fs::path& file) {
    InputFile input(file);
    const std::string header = input.read(16, 16);
    ByteReader fields(header, std::endian::big);
    const auto stated_bytes = fields.read<std::uint16_t>();
    const std::uint64_t page_bytes = stated_bytes < 512 ? 65536 : stated_bytes;
    fields.take(10);
    is_cut_off_ = fields.read<std::uint32_t>() * page_bytes > input.size();
    return input.size() % page_bytes == 0 ? std::nullopt
                                          : std::optional(input.size() / page_bytes * page_bytes);
  }

  void keep_to(std::uint64_t whole_bytes) {
    sqlite3_file* opened = nullptr;
    sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &opened);
    if (opened != nullptr && opened->pMethods != nullptr) {
      whole_pages_ = {*opened->pMethods, static_cast<sqlite3_int64>(whole_bytes)};
      whole_pages_.xFileSize = [](sqlite3_file* own, sqlite3_int64* size) {
        *size = static_cast<const WholePages*>(own->pMethods)->bytes;
        return SQLITE_OK;
      };
      opened->pMethods = &whole_pages_;
    }
  }

  [[noreturn]] void fail() const {
    throw Malformed(fmt::format("SQLite does not read it as a ROS 2 bag ({})",
                                printable(sqlite3_errmsg(database_.get()))));
  }

  Statement query(const char* text) {
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(database_.get(), text, -1, &statement, nullptr) != SQLITE_OK) {
      fail();
    }
    return {statement, sqlite3_finalize};
  }

  bool step(const Statement& row) {
    const int status = sqlite3_step(row.get());
    is_cut_off_ = is_cut_off_ || status == SQLITE_CORRUPT;
    if (status != SQLITE_ROW && status != SQLITE_DONE && status != SQLITE_CORRUPT) {
      fail();
    }
    return status == SQLITE_ROW;
  }

  WholePages whole_pages_{};
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close_v2};
  std::map<std::string, sqlite3_int64> ids_;
};

}  // namespace

std::shared_ptr<Bag> open_sqlite_bag(const fs::path& file) {
  return std::make_shared<SqliteBag>(file);
}

}  // namespace limber::recordings::ros

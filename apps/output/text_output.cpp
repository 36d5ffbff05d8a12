#include "apps/output/text_output.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

namespace limber::apps {

TextOutput::TextOutput(std::filesystem::path file)
    : file_(std::move(file)), stream_(file_, std::ios::binary) {
  check();
}

void TextOutput::write(std::string_view text) {
  stream_ << text;
  check();
}

void TextOutput::close() {
  stream_.close();
  check();
}

void TextOutput::check() const {
  if (!stream_) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file_.string());
  }
}

}  // namespace limber::apps

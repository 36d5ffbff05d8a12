#pragma once

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <string>
#include <string_view>

namespace limber {

/// The encoding that a byte order mark at the start names, or null.
[[nodiscard]] inline const char* marked_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
}

/// As UTF-8. A byte that is not valid becomes U+FFFD, so the numbers in a Latin-1 file stay as they are.
[[nodiscard]] inline std::string decode_text(std::string_view bytes) {
  const char* const marked = marked_encoding(bytes);
  icu::UnicodeString text(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                          marked != nullptr ? marked : "UTF-8");
  std::string utf8;
  return text.findAndReplace(u"\uFEFF", u"").toUTF8String(utf8);
}

}  // namespace limber

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "io/error.h"

namespace tacodca::serve {

/// Why a request is not served. Its message gives the remedy.
struct Refusal : io::InputError {
  Refusal(int http_status, std::string short_code, const std::string& message, std::string field = {})
      : InputError(message), status(http_status), code(std::move(short_code)), param(std::move(field)) {}

  int status;
  std::string code;
  std::string param;  ///< The field at fault, if one is.
};

/// Inside a catch block: bad input is the client's fault, and anything else the server's.
inline Refusal current_refusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const std::invalid_argument& error) {
    return {400, "invalid_text", error.what(), "input"};
  } catch (const std::exception& error) {
    const std::string_view message = error.what();  // LibTorch's go on with a stack trace.
    return {500, "server_error", std::string(message.substr(0, message.find('\n')))};
  }
}

/// A client's word, for a message.
inline std::string in_quotes(std::string_view word) {
  constexpr std::size_t kMostBytes = 80;
  return '"' + std::string(word.substr(0, kMostBytes)) + (word.size() > kMostBytes ? "...\"" : "\"");
}

}  // namespace tacodca::serve

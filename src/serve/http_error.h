#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "io/error.h"

namespace tacodca::serve {

/// Why a request is not served, on either protocol. Its message gives the remedy.
struct HttpError : io::InputError {
  HttpError(int http_status, std::string short_code, const std::string& message, std::string field = {})
      : InputError(message), status(http_status), code(std::move(short_code)), param(std::move(field)) {}

  int status;
  std::string code;
  std::string param;  ///< The field at fault, if one is.
};

/// The exception that is being handled. Bad input is the client's fault, and anything else the server's.
inline HttpError current_error() {
  try {
    throw;
  } catch (const HttpError& error) {
    return error;
  } catch (const std::invalid_argument& error) {
    return {400, "invalid_text", error.what(), "input"};
  } catch (const std::exception& error) {
    const std::string_view message = error.what();  // LibTorch's go on with a stack trace.
    return {500, "server_error", std::string(message.substr(0, message.find('\n')))};
  }
}

/// Quotes what a client sent, shortened to fit in a message.
inline std::string in_quotes(std::string_view word) {
  constexpr std::size_t kMaxBytes = 80;
  return '"' + std::string(word.substr(0, kMaxBytes)) + (word.size() > kMaxBytes ? "...\"" : "\"");
}

}  // namespace tacodca::serve

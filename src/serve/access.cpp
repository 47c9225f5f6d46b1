#include "serve/access.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "serve/http_error.h"
#include "text/unicode.h"

namespace tacodca::serve {
namespace {

/// "example.org:80" of "http://example.org:80/".
std::string authority_of(std::string_view url) {
  if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos)
    url.remove_prefix(scheme + 3);
  return text::lowercase(url.substr(0, url.find('/')));
}

/// Without its port, or the brackets of an IPv6 address.
std::string host_of(std::string_view url) {
  const std::string authority = authority_of(url);
  if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
  return authority.substr(0, authority.find(':'));
}

/// No other site can have such a name.
bool is_address_or_localhost(const std::string& host) {
  in6_addr address{};
  return host == "localhost" || inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

/// Its time does not tell how much of the key was right.
bool is_key(std::string_view given, std::string_view key) {
  std::size_t difference = given.size() ^ key.size();
  for (std::size_t index = 0; index < given.size(); ++index)
    difference |= static_cast<unsigned char>(given[index] ^ key[index % key.size()]);
  return difference == 0;
}

}  // namespace

Access::Access(const std::string& host, const std::vector<std::string>& allowed_hosts, bool on_loopback)
    : on_loopback_(on_loopback), has_allow_host_(true) {
  for (const std::string& name : allowed_hosts) allowed_hosts_.push_back(host_of(name));
  if (!is_address_or_localhost(text::lowercase(host))) allowed_hosts_.push_back(host_of(host));
}

bool Access::is_allowed(std::string_view authority) const {
  return std::ranges::count(allowed_hosts_, host_of(authority)) > 0;
}

void Access::check_site(std::string_view host, std::string_view origin) const {
  // On a network, programs reach it by names that it cannot know. Only browsers send an Origin, with every
  // POST.
  const bool needs_known_name = !origin.empty() || (on_loopback_ && !host.empty());
  if (needs_known_name && !is_address_or_localhost(host_of(host)) && !is_allowed(host)) {
    throw HttpError(
        403, "host_not_allowed",
        fmt::format("the server does not answer to the name {}; use its address{}", in_quotes(host_of(host)),
                    has_allow_host_ ? ", or start it with --allow-host and that name" : ""));
  }
  if (!origin.empty() && authority_of(origin) != authority_of(host) && !is_allowed(origin)) {
    throw HttpError(
        403, "origin_not_allowed",
        fmt::format(
            "a page of {} may not use this server{}", in_quotes(origin),
            has_allow_host_ ? "; if that is its own name behind a proxy, give it to --allow-host" : ""));
  }
}

void check_key(std::string_view authorization, std::string_view api_key) {
  constexpr std::string_view kScheme = "bearer ";
  if (api_key.empty()) return;
  if (text::lowercase(authorization.substr(0, kScheme.size())) == kScheme &&
      is_key(text::trim(authorization.substr(kScheme.size())), api_key))
    return;
  throw HttpError(401, "invalid_api_key",
                  "the API key is missing or wrong; send the server's as \"Authorization: Bearer KEY\"");
}

}  // namespace tacodca::serve

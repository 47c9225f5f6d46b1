#pragma once

// Who may use an HTTP port. Each check throws HttpError, and takes a missing header as an empty one.

#include <string>
#include <string_view>
#include <vector>

namespace tacodca::serve {

class Access {
 public:
  /// The rules of a server that listens on loopback and has no --allow-host option.
  Access() = default;
  /// `host` is where the server listens, and `allowed_hosts` are the names given to --allow-host.
  Access(const std::string& host, const std::vector<std::string>& allowed_hosts, bool on_loopback);

  /// Keeps out other sites' pages: by their Origin, and by Host where a site has pointed its own name here.
  void check_site(std::string_view host, std::string_view origin) const;

 private:
  bool is_allowed(std::string_view authority) const;

  std::vector<std::string> allowed_hosts_;
  bool on_loopback_ = true;
  bool has_allow_host_ = false;
};

/// An empty `api_key` lets everyone in.
void check_key(std::string_view authorization, std::string_view api_key);

}  // namespace tacodca::serve

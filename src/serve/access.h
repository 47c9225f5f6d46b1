#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "serve/options.h"

namespace tacodca::serve {

/// Who may use the HTTP port. Each check takes headers' values, empty where one is missing, and throws
/// Refusal.
class Access {
 public:
  Access(const Options& options, bool on_loopback);

  /// Keeps out other sites' pages: by their Origin, and by Host where a site has pointed its own name here.
  void check_site(std::string_view host, std::string_view origin) const;
  void check_key(std::string_view authorization) const;

 private:
  bool is_allowed(std::string_view authority) const;

  std::vector<std::string> allowed_hosts_;
  std::string api_key_;
  bool on_loopback_;
};

}  // namespace tacodca::serve

#include "data/speaker_names.h"

#include <algorithm>
#include <ranges>
#include <vector>

namespace tacodca::data {
namespace {

/// What a name may be shortened to, the longest first: "/a/b/c" gives itself, "a/b/c" and "b/c".
std::vector<std::string> endings_of(const std::string& name) {
  std::vector<std::string> endings{name};
  if (!name.starts_with('/')) return endings;
  for (std::size_t slash = 0; slash < name.rfind('/'); slash = name.find('/', slash + 1))
    endings.push_back(name.substr(slash + 1));
  return endings;
}

}  // namespace

std::string shorten_speaker(const std::string& speaker, std::span<const std::string> names) {
  const std::vector<std::string> endings = endings_of(speaker);
  for (const std::string& ending : std::views::reverse(endings)) {
    const auto also_fits = [&](const std::string& other) {
      return other != speaker && std::ranges::count(endings_of(other), ending) > 0;
    };
    if (std::ranges::none_of(names, also_fits)) return ending;
  }
  return speaker;
}

std::optional<int> find_speaker(const std::string& speaker, std::span<const std::string> names) {
  for (const std::string& ending : endings_of(speaker)) {
    const auto found = std::ranges::find(names, ending);
    if (found != names.end()) return static_cast<int>(found - names.begin());
  }
  return std::nullopt;
}

bool is_offered(const std::string& speaker, const std::vector<std::string>& offered) {
  return offered.empty() || std::ranges::count(offered, speaker) > 0;
}

}  // namespace tacodca::data

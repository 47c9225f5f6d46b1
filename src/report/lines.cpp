#include "report/lines.h"

#include <cerrno>
#include <fstream>
#include <limits>
#include <string>
#include <system_error>

#include "io/error.h"

namespace tacodca::report {

void for_each_line(const std::filesystem::path& log, const std::function<void(std::string_view)>& visit) {
  constexpr std::streamsize kMaxLineBytes = 1 << 20;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(log, missing)) return;
  std::ifstream file(log, std::ios::binary);
  std::string line(kMaxLineBytes, '\0');
  while (file.is_open() && !file.getline(line.data(), kMaxLineBytes).bad()) {
    if (file.eof()) return;
    if (file.fail()) {
      file.clear();
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    } else {
      visit(std::string_view(line).substr(0, file.gcount() - 1));
    }
  }
  throw io::InputError(log, "cannot read: " + std::generic_category().message(errno));
}

}  // namespace tacodca::report

#pragma once

#include <string>
#include <vector>

namespace tacodca::record {

struct Options {
  std::string folder;
  std::string script;  ///< Empty for the script that the folder has, or else ours.
  std::string encoding = "auto";
  int port = 8001;  ///< 0 takes any that is free.

  // For training.
  std::vector<std::string> overrides;  ///< As for --set.
  int threads = 1;
  std::string device = "cpu";
};

}  // namespace tacodca::record

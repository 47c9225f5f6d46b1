#pragma once

#include <string>
#include <vector>

#include "serve/limits.h"
#include "tacodca/synth.h"

namespace tacodca::serve {

struct Options {
  std::vector<std::string> models;  ///< The first is the default voice.
  synth::GenerateOptions generate;
  int workers = 1;

  std::string host = "127.0.0.1";
  int port = 8000;        ///< 0 takes any that is free.
  int wyoming_port = -1;  ///< 0 takes any that is free, and a negative one none.
  std::string api_key;    ///< Empty for none.
  std::vector<std::string> allowed_hosts;
  Limits limits;
};

}  // namespace tacodca::serve

#pragma once

#include <source_location>
#include <stdexcept>
#include <string>

inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) throw std::runtime_error(std::string(where.file_name()) + ":" + std::to_string(where.line()));
}

void use_attention();
void use_amp();

#include <cmath>

#include "tacodca/attention.h"

namespace tacodca::attention {
namespace {

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

}  // namespace

Prior beta_binomial_prior(int length, double alpha, double beta, double floor) {
  Prior prior;
  const int trials = length - 1;
  for (int advance = 0; advance <= trials; ++advance) {
    const double log_choose = -std::log(trials + 1.0) - log_beta(trials - advance + 1, advance + 1);
    prior.log_taps.push_back(static_cast<float>(
        log_choose + log_beta(advance + alpha, trials - advance + beta) - log_beta(alpha, beta)));
  }
  if (floor > 0) prior.log_floor = static_cast<float>(std::log(floor));
  return prior;
}

}  // namespace tacodca::attention

#include "models/attentions.h"

#include <cmath>

#include "attention/dca/dca.h"
#include "attention/gmm/gmm.h"
#include "attention/location/location.h"

namespace tacodca::model {

std::shared_ptr<const attention::Mechanism> make_attention(ops::Parameters& parameters,
                                                           const std::string& name,
                                                           const config::ModelSettings& settings,
                                                           int query_dim, int memory_dim) {
  const config::ModelSettings& s = settings;
  const auto matrix = [&](const char* part, int rows, int columns) {
    return parameters.uniform(name + part, {rows, columns}, 1 / std::sqrt(columns));
  };
  const int width = s.attention_dim;
  if (s.attention == "location") {
    return std::make_shared<attention::LocationSensitive>(attention::LocationWeights{
        matrix(".location_query", width, query_dim), matrix(".location_key", width, memory_dim),
        parameters.uniform(name + ".location_filters", {s.location_filters, 2, s.location_filter_length},
                           1 / std::sqrt(2 * s.location_filter_length)),
        matrix(".location_mix", width, s.location_filters),
        parameters.uniform(name + ".location_energy", {width}, std::sqrt(6.0 / width)),
        parameters.weight(name + ".location_energy_bias", at::zeros({1})), s.location_norm == "sigmoid"});
  }
  if (s.attention == "gmm") {
    return std::make_shared<attention::Gmm>(attention::GmmWeights{
        matrix(".gmm_query", width, query_dim),
        parameters.weight(name + ".gmm_query_bias", at::zeros({width})),
        matrix(".gmm_output", 3 * s.gmm_components, width),
        parameters.weight(name + ".gmm_output_bias", attention::initial_gmm_bias(s.gmm_components))});
  }
  return std::make_shared<attention::Dca>(attention::DcaWeights{
      matrix(".query", width, query_dim), parameters.weight(name + ".query_bias", at::zeros({width})),
      matrix(".filter", s.dynamic_filters * s.filter_length, width),
      matrix(".static_filters", s.static_filters, s.filter_length),
      matrix(".mix", width, s.static_filters + s.dynamic_filters),
      parameters.uniform(name + ".mix_bias", {width}, 0.3),
      parameters.uniform(name + ".energy", {width}, 1 / std::sqrt(width)),
      attention::beta_binomial_prior(s.prior_length, s.prior_alpha, s.prior_beta, s.prior_floor)});
}

}  // namespace tacodca::model

#include "onnx/graph/graph.h"

#include <onnx.pb.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace tacodca::onnx {
namespace {

// The oldest runtime in use, that of Piper's release of 2023, reads these.
constexpr int kIrVersion = 8;
constexpr int kOpset = 17;

static_assert(std::endian::native == std::endian::little, "raw tensor data is little-endian");

/// Leaves the shape unknown.
::onnx::TypeProto::Tensor& declare(::onnx::ValueInfoProto& info, const Value& value) {
  info.set_name(value.name);
  ::onnx::TypeProto::Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int>(value.type));
  return tensor;
}

void declare(::onnx::ValueInfoProto& info, const Value& value, const std::vector<Dimension>& shape) {
  ::onnx::TensorShapeProto& declared = *declare(info, value).mutable_shape();
  for (const Dimension& dimension : shape) {
    if (const auto* name = std::get_if<std::string>(&dimension)) {
      declared.add_dim()->set_dim_param(*name);
    } else {
      declared.add_dim()->set_dim_value(std::get<std::int64_t>(dimension));
    }
  }
}

void add_attributes(::onnx::NodeProto& node, const Attributes& attributes) {
  for (const auto& [name, value] : attributes) {
    ::onnx::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(name);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      attribute.set_type(::onnx::AttributeProto::INT);
      attribute.set_i(*number);
    } else if (const auto* numbers = std::get_if<Ints>(&value)) {
      attribute.set_type(::onnx::AttributeProto::INTS);
      attribute.mutable_ints()->Add(numbers->begin(), numbers->end());
    } else {
      attribute.set_type(::onnx::AttributeProto::STRING);
      attribute.set_s(std::get<std::string>(value));
    }
  }
}

/// The type of the first value that is no condition. With none, a real number makes it float.
Type common_type(const std::vector<Operand>& operands) {
  Type type = Type::kInt64;
  for (const Operand& operand : operands) {
    const auto* value = std::get_if<Value>(&operand);
    if (value != nullptr && value->type != Type::kBool) return value->type;
    if (std::holds_alternative<double>(operand)) type = Type::kFloat;
  }
  return type;
}

Type result_type(const std::string& kind, const std::vector<Value>& inputs) {
  static const std::set<std::string> kTests{"Equal", "Greater", "GreaterOrEqual", "IsNaN", "Less"};
  if (kTests.contains(kind)) return Type::kBool;
  if (kind == "ArgMax" || kind == "Shape") return Type::kInt64;
  return inputs[kind == "Where" ? 1 : 0].type;
}

template <class Stored, class Given>
Value converted(Graph& graph, Type type, const Ints& shape, const std::vector<Given>& values) {
  const std::vector<Stored> stored(values.begin(), values.end());
  return graph.constant(type, shape, std::as_bytes(std::span(stored)));
}

Value value_of(Graph& graph, const Operand& operand, Type type) {
  if (const auto* value = std::get_if<Value>(&operand)) return *value;
  if (const auto* numbers = std::get_if<Ints>(&operand)) return graph.constant(*numbers);
  const auto* real = std::get_if<double>(&operand);
  if (real != nullptr) return converted<float>(graph, Type::kFloat, {}, std::vector{*real});
  const Ints integer{std::get<std::int64_t>(operand)};
  return type == Type::kFloat ? converted<float>(graph, type, {}, integer)
                              : converted<std::int64_t>(graph, Type::kInt64, {}, integer);
}

Value as_scalar(const Value& value) { return reshape(value, {}); }

}  // namespace

struct Graph::State {
  std::deque<::onnx::GraphProto> scopes{1};  // The main graph, and then the loops that have begun.
  std::int64_t values = 0;

  ::onnx::GraphProto& scope() { return scopes.back(); }
  ::onnx::NodeProto& last_node() { return *scope().mutable_node(scope().node_size() - 1); }
};

Graph::Graph() : state_(std::make_unique<State>()) {}

Graph::~Graph() = default;

Value Graph::new_value(Type type) { return {this, "v" + std::to_string(state_->values++), type}; }

Value Graph::input(const std::string& name, Type type, const std::vector<Dimension>& shape) {
  Value value{this, name, type};
  declare(*state_->scope().add_input(), value, shape);
  return value;
}

Value Graph::named(const std::string& name, const Value& value) {
  op("Identity", {value});
  state_->last_node().set_output(0, name);
  return {this, name, value.type};
}

void Graph::output(const std::string& name, const Value& value, const std::vector<Dimension>& shape) {
  declare(*state_->scope().add_output(), named(name, value), shape);
}

Value Graph::constant(Type type, const Ints& shape, std::span<const std::byte> bytes) {
  Value value = new_value(type);
  ::onnx::TensorProto& tensor = *state_->scope().add_initializer();
  tensor.set_name(value.name);
  tensor.set_data_type(static_cast<int>(type));
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  tensor.set_raw_data(bytes.data(), bytes.size());
  return value;
}

Value Graph::constant(const Ints& values) {
  return constant(Type::kInt64, {std::ssize(values)}, std::as_bytes(std::span(values)));
}

Value Graph::look_up(const Ints& values, const Value& index, std::int64_t width) {
  const Ints shape = width == 0 ? Ints{std::ssize(values)} : Ints{std::ssize(values) / width, width};
  const std::int64_t largest = std::ranges::max(values);
  const Value table = largest <= 0xFF     ? converted<std::uint8_t>(*this, Type::kUint8, shape, values)
                      : largest <= 0xFFFF ? converted<std::uint16_t>(*this, Type::kUint16, shape, values)
                                          : converted<std::int32_t>(*this, Type::kInt32, shape, values);
  return cast(op("Gather", {table, index}), Type::kInt64);
}

std::vector<Value> Graph::node(const std::string& kind, const std::vector<Operand>& inputs,
                               const Attributes& attributes, int outputs) {
  std::vector<Value> values;
  values.reserve(inputs.size());
  for (const Operand& input : inputs) values.push_back(value_of(*this, input, common_type(inputs)));
  ::onnx::NodeProto& node = *state_->scope().add_node();
  node.set_op_type(kind);
  for (const Value& value : values) node.add_input(value.name);
  add_attributes(node, attributes);
  std::vector<Value> results;
  while (std::ssize(results) < outputs) {
    results.push_back(new_value(result_type(kind, values)));
    node.add_output(results.back().name);
  }
  return results;
}

// ONNX has no assertion. An index out of range fails, and the error names the node.
Value Graph::checked(const Value& integers, const Value& holds, const std::string& message) {
  const Value zero = op("Gather", {Ints{0}, cast(!holds, Type::kInt64)});
  state_->last_node().set_name(message);
  return integers + zero;
}

std::string Graph::serialize(const std::string& version, const std::string& description,
                             const Metadata& metadata) {
  ::onnx::ModelProto model;
  model.set_ir_version(kIrVersion);
  model.add_opset_import()->set_version(kOpset);
  model.set_producer_name("tacodca");
  model.set_producer_version(version);
  model.set_doc_string(description);
  for (const auto& [key, value] : metadata) {
    ::onnx::StringStringEntryProto& entry = *model.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  *model.mutable_graph() = state_->scope();
  model.mutable_graph()->set_name("voice");
  return model.SerializeAsString();
}

Value Loop::begin(const Value& max_passes) {
  inputs_ = {as_scalar(max_passes), as_scalar(max_passes > 0)};
  ::onnx::GraphProto& body = graph_.state_->scopes.emplace_back();
  const Value pass = graph_.new_value(Type::kInt64);
  body.set_name("loop_" + pass.name);
  declare(*body.add_input(), pass, {});
  declare(*body.add_input(), graph_.new_value(Type::kBool), {});
  for (Value& variable : variables_) {
    inputs_.emplace_back(std::exchange(variable, graph_.new_value(variable.type)));
    declare(*body.add_input(), variable);
  }
  return reshape(pass, {1});
}

std::vector<Value> Loop::end(const Value& goes_on, const std::vector<Value>& results) {
  Graph::State& state = *graph_.state_;
  declare(*state.scope().add_output(), as_scalar(goes_on), {});
  std::vector<Value> given(variables_.begin(), variables_.end());
  given.insert(given.end(), results.begin(), results.end());
  // A value may be both a variable and a result, but each output needs a name of its own.
  for (const Value& value : given) declare(*state.scope().add_output(), op("Identity", {value}));
  ::onnx::GraphProto body = std::move(state.scope());
  state.scopes.pop_back();

  std::vector<Value> outputs = graph_.node("Loop", inputs_, {}, static_cast<int>(given.size()));
  ::onnx::AttributeProto& attribute = *state.last_node().add_attribute();
  attribute.set_name("body");
  attribute.set_type(::onnx::AttributeProto::GRAPH);
  *attribute.mutable_g() = std::move(body);
  for (std::size_t index = 0; index < given.size(); ++index) outputs[index].type = given[index].type;
  return {outputs.end() - std::ssize(results), outputs.end()};
}

Value op(const std::string& kind, const std::vector<Operand>& inputs, const Attributes& attributes) {
  const auto is_value = [](const Operand& input) { return std::holds_alternative<Value>(input); };
  return std::get<Value>(*std::ranges::find_if(inputs, is_value)).graph->node(kind, inputs, attributes, 1)[0];
}

Value cast(const Value& value, Type type) {
  Value result = op("Cast", {value}, {{"to", static_cast<std::int64_t>(type)}});
  result.type = type;
  return result;
}

Value size(const Value& value, std::int64_t axis) {
  return op("Shape", {value}, {{"start", axis}, {"end", axis + 1}});
}

Value reshape(const Value& value, const Ints& shape) { return op("Reshape", {value, shape}); }

Value concat(const std::vector<Operand>& parts, std::int64_t axis) {
  return op("Concat", parts, {{"axis", axis}});
}

Value slice(const Value& value, const Operand& first, const Operand& end, std::int64_t axis) {
  const auto as_vector = [](const Operand& bound) {
    const auto* number = std::get_if<std::int64_t>(&bound);
    return number == nullptr ? bound : Operand(Ints{*number});
  };
  return op("Slice", {value, as_vector(first), as_vector(end), Ints{axis}});
}

std::vector<Value> split(const Value& value, const Ints& sizes) {
  return value.graph->node("Split", {value, sizes}, {{"axis", 1}}, static_cast<int>(sizes.size()));
}

Value range(const Value& count) { return op("Range", {0, as_scalar(count), 1}); }

Value running_sum(const Value& value, std::int64_t axis) {
  return op("CumSum", {value, value_of(*value.graph, axis, Type::kInt64)});
}

Value where(const Value& condition, const Operand& chosen, const Operand& otherwise) {
  return op("Where", {condition, chosen, otherwise});
}

}  // namespace tacodca::onnx

#pragma once

// Builds an ONNX graph of opset 17 from expressions. Each operator on a Value adds a node to its graph.

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace tacodca::onnx {

/// The numbers are those of ONNX's TensorProto.DataType.
enum class Type { kFloat = 1, kUint8 = 2, kUint16 = 4, kInt32 = 6, kInt64 = 7, kBool = 9 };

using Ints = std::vector<std::int64_t>;
/// A size, or a name for one that varies.
using Dimension = std::variant<std::int64_t, std::string>;
using Metadata = std::map<std::string, std::string>;

class Graph;

/// A tensor of a graph. A count or an index that is known only when the graph runs has the shape [1].
struct Value {
  Graph* graph = nullptr;
  std::string name;
  Type type = Type::kFloat;
};

/// A number becomes a scalar of the type of the values beside it.
using Operand = std::variant<Value, double, std::int64_t, Ints>;
using Attributes = std::map<std::string, std::variant<std::int64_t, Ints, std::string>>;

class Graph {
 public:
  Graph();
  ~Graph();

  Value input(const std::string& name, Type type, const std::vector<Dimension>& shape);
  /// The same value under a name that tools can find.
  Value named(const std::string& name, const Value& value);
  void output(const std::string& name, const Value& value, const std::vector<Dimension>& shape);

  Value constant(Type type, const Ints& shape, std::span<const std::byte> bytes);
  /// A vector of int64.
  Value constant(const Ints& values);
  /// values[index], for a table of numbers from 0 up, which is stored in as few bytes as hold them.
  /// The table is `width` wide, or a vector if that is 0.
  Value look_up(const Ints& values, const Value& index, std::int64_t width = 0);

  std::vector<Value> node(const std::string& kind, const std::vector<Operand>& inputs,
                          const Attributes& attributes, int outputs);
  /// The same integers, but the run fails unless `holds`, with `message` in ONNX Runtime's error.
  Value checked(const Value& integers, const Value& holds, const std::string& message);

  /// The bytes of the .onnx file.
  std::string serialize(const std::string& version, const std::string& description, const Metadata& metadata);

 private:
  friend class Loop;
  struct State;

  Value new_value(Type type);

  std::unique_ptr<State> state_;
};

/// A loop with a bound. Nodes that are made between begin() and end() are its body.
class Loop {
 public:
  explicit Loop(Graph& graph) : graph_(graph) {}

  /// A variable, declared before begin(). What the body last assigns to it goes on to the next pass.
  Value& carry(const Value& initial) { return variables_.emplace_back(initial); }
  /// Returns the number of the pass, from 0.
  Value begin(const Value& max_passes);
  /// Returns each of `results` for all passes, along a new first axis.
  std::vector<Value> end(const Value& goes_on, const std::vector<Value>& results);

 private:
  Graph& graph_;
  std::deque<Value> variables_;
  std::vector<Operand> inputs_;
};

/// One of the inputs must be a Value.
Value op(const std::string& kind, const std::vector<Operand>& inputs, const Attributes& attributes = {});

inline constexpr std::int64_t kEnd = std::numeric_limits<std::int64_t>::max();

Value cast(const Value& value, Type type);
Value size(const Value& value, std::int64_t axis = 0);
Value reshape(const Value& value, const Ints& shape);
Value concat(const std::vector<Operand>& parts, std::int64_t axis = 0);
/// A negative bound counts from the end.
Value slice(const Value& value, const Operand& first, const Operand& end, std::int64_t axis = 0);
/// Parts of these sizes, along the second axis.
std::vector<Value> split(const Value& value, const Ints& sizes);
/// 0, 1, ... count - 1.
Value range(const Value& count);
Value running_sum(const Value& value, std::int64_t axis);
Value where(const Value& condition, const Operand& chosen, const Operand& otherwise);

inline Value operator+(const Value& a, const Operand& b) { return op("Add", {a, b}); }
inline Value operator-(const Value& a, const Operand& b) { return op("Sub", {a, b}); }
inline Value operator*(const Value& a, const Operand& b) { return op("Mul", {a, b}); }
inline Value operator/(const Value& a, const Operand& b) { return op("Div", {a, b}); }
inline Value operator%(const Value& a, const Operand& b) { return op("Mod", {a, b}); }
inline Value operator<(const Value& a, const Operand& b) { return op("Less", {a, b}); }
inline Value operator>(const Value& a, const Operand& b) { return op("Greater", {a, b}); }
inline Value operator>=(const Value& a, const Operand& b) { return op("GreaterOrEqual", {a, b}); }
inline Value operator&&(const Value& a, const Value& b) { return op("And", {a, b}); }
inline Value operator||(const Value& a, const Value& b) { return op("Or", {a, b}); }
inline Value operator!(const Value& a) { return op("Not", {a}); }
inline Value equal(const Value& a, const Operand& b) { return op("Equal", {a, b}); }

}  // namespace tacodca::onnx

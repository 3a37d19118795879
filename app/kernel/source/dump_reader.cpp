// Clang's dump is no stable interface, so all that depends on its form is here.
#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kernel/source/syntax.hpp"

namespace embers {
namespace {

Node::Kind kind_named(const std::string& kind) {
  using enum Node::Kind;
  // clang-format off
  static const std::unordered_map<std::string, Node::Kind> kinds{
      {"FunctionDecl", function}, {"ParmVarDecl", parameter}, {"VarDecl", variable},
      {"FieldDecl", field}, {"RecordDecl", record}, {"TypedefDecl", type_name},
      {"EnumConstantDecl", enumerator}, {"OpenCLKernelAttr", kernel_mark},
      {"DeviceKernelAttr", kernel_mark}, {"PackedAttr", packed_mark},
      {"MaxFieldAlignmentAttr", packed_mark}, {"CompoundStmt", compound},
      {"DeclStmt", declarations}, {"NullStmt", empty}, {"IfStmt", if_else}, {"ForStmt", for_loop},
      {"WhileStmt", while_loop}, {"DoStmt", do_loop}, {"SwitchStmt", choice}, {"CaseStmt", label},
      {"DefaultStmt", label}, {"LabelStmt", label}, {"AttributedStmt", hinted},
      {"BreakStmt", leave}, {"ContinueStmt", next_turn}, {"GotoStmt", go_to},
      {"ReturnStmt", give_back}, {"GCCAsmStmt", assembly}, {"DeclRefExpr", name},
      {"IntegerLiteral", literal}, {"FloatingLiteral", literal}, {"CharacterLiteral", literal},
      {"CXXBoolLiteralExpr", literal}, {"UnaryExprOrTypeTraitExpr", unevaluated},
      {"ConstantExpr", unevaluated}, {"OffsetOfExpr", unevaluated}, {"ParenExpr", brackets},
      {"MemberExpr", member}, {"ExtVectorElementExpr", component},
      {"ArraySubscriptExpr", subscript}, {"UnaryOperator", unary}, {"BinaryOperator", binary},
      {"CompoundAssignOperator", assignment}, {"ConditionalOperator", conditional},
      {"ImplicitCastExpr", conversion}, {"CStyleCastExpr", cast}, {"CompoundLiteralExpr", cast},
      {"AsTypeExpr", as_type}, {"InitListExpr", list}, {"CallExpr", call},
      {"StmtExpr", statements}, {"BlockExpr", closure}};
  // clang-format on
  const auto found = kinds.find(kind);
  return found == kinds.end() ? other : found->second;
}

Type type_from_text(const std::string& written, const std::string& plain) {
  Type type{written, plain};
  const size_t star = plain.find('*');
  type.is_array = plain.ends_with(']') && plain.find("(*") == std::string::npos;
  type.is_pointer = star != std::string::npos && !type.is_array;
  // An array of pointers lies where the words after the star say.
  const std::vector<std::string_view> words = names_in(
      type.is_array && star != std::string::npos ? std::string_view(plain).substr(star)
                                                 : std::string_view(plain).substr(0, star));
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  for (const auto& [word, space] : {std::pair("__global", Space::global),
                                    {"__constant", Space::constant},
                                    {"__local", Space::local},
                                    {"__private", Space::own}}) {
    if (has(word)) type.space = space;
  }
  if (type.is_array || type.is_pointer || has("_Atomic") || has("struct")) return type;
  for (const auto& [word, bits] : {std::pair("int", 32),
                                   {"char", 8},
                                   {"short", 16},
                                   {"long", 64},
                                   {"half", 16},
                                   {"float", 32},
                                   {"double", 64}}) {
    if (!has(word)) continue;
    type.scalar = std::string(has("unsigned") ? "u" : "") + word;
    type.bits = bits;
  }
  constexpr std::string_view vector = "ext_vector_type(";
  if (const size_t at = plain.find(vector); at != std::string::npos)
    type.width = std::atoi(&plain[at + vector.size()]);
  return type;
}

// A dump can have hundreds of megabytes, so it is never held as a tree of JSON.
class DumpReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  DumpReader(std::vector<Node>& nodes, std::deque<Type>& types) : nodes_(nodes), types_(types) {}

  // Nodes may point at each other only once they no longer move.
  void link() {
    std::unordered_map<std::string, Node*> by_id;
    std::multimap<std::string, Node*> definitions;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (!links_[i].id.empty()) by_id[links_[i].id] = &nodes_[i];
      if (i == 0) continue;
      Node& parent = nodes_[links_[i].parent];
      nodes_[i].parent = &parent;
      parent.children.push_back(&nodes_[i]);
      if (parent.is(Node::Kind::function) && nodes_[i].is(Node::Kind::compound))
        definitions.emplace(parent.name, &parent);
    }
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const auto found = by_id.find(links_[i].refers_to);
      if (found == by_id.end()) continue;
      Node* declaration = found->second;
      if (declaration->is(Node::Kind::function) && declaration->body() == nullptr) {
        const Node& prototype = *declaration;
        for (auto [other, end] = definitions.equal_range(prototype.name); other != end; ++other) {
          if (links_[other->second - nodes_.data()].symbol ==
              links_[&prototype - nodes_.data()].symbol)
            declaration = other->second;
        }
      }
      nodes_[i].declaration = declaration;
      declaration->uses.push_back(&nodes_[i]);
    }
  }

  bool start_object(size_t /*count*/) override {
    if (!open_.empty() &&
        !(path_.size() == 1 && (path_[0] == "inner" || path_[0] == "array_filler"))) {
      path_.emplace_back();
      return true;
    }
    links_.push_back({open_.empty() ? 0 : open_.back().node});
    open_.push_back({nodes_.size()});
    nodes_.push_back({.kind = Node::Kind::absent});
    path_.assign(1, "");
    return true;
  }
  bool end_object() override {
    if (path_.size() > 1) {
      path_.pop_back();
      return true;
    }
    close_node();
    path_.assign(1, "inner");
    return true;
  }
  bool key(std::string& name) override {
    path_.back() = name;
    if (name == "expansionLoc" && path_.size() == 3 && path_[1] == "end")
      nodes_[open_.back().node].ends_in_macro = true;
    if (name == "includedFrom" && is_at("loc")) open_.back().is_foreign = true;
    return true;
  }
  bool string(std::string& value) override {
    Open& open = open_.back();
    Node& node = nodes_[open.node];
    Links& links = links_[open.node];
    const std::string& key = path_.back();
    if (path_.size() == 1) {
      if (key == "id") links.id = value;
      if (key == "kind") node.kind = kind_named(value);
      if (key == "kind" && !value.ends_with("Decl")) links.id.clear();
      if (key == "name" || key == "opcode" || key == "value" || key == "castKind")
        node.name = value;
      if (key == "opcode" && value == "=") node.kind = Node::Kind::assignment;
      if (key == "valueCategory") node.is_lvalue = value == "lvalue";
      if (key == "mangledName") links.symbol = value;
      if (key == "referencedMemberDecl") links.refers_to = value;
    } else if (path_.size() == 2 && path_[0] == "type") {
      if (key == "qualType") open.written = value;
      if (key == "desugaredQualType") open.plain = value;
    } else if (path_.size() == 2 && (path_[0] == "referencedDecl" || path_[0] == "decl")) {
      if (key == "id") links.refers_to = value;
      if (key == "name") node.name = value;
    }
    return true;
  }
  bool number_unsigned(uint64_t value) override {
    Node& node = nodes_[open_.back().node];
    const bool is_offset = path_.back() == "offset";
    if (is_offset && is_at("loc")) {
      node.name_at = value;
      open_.back().has_place = true;
    }
    if (is_offset && is_at("range") && path_[1] == "begin") node.span.begin = value;
    if ((is_offset || path_.back() == "tokLen") && is_at("range") && path_[1] == "end")
      node.span.end += value;
    if (path_.size() == 4 && path_[0] == "range" && path_[2] == "spellingLoc") {
      if (is_offset && path_[1] == "begin") node.spelling.begin = value;
      if ((is_offset || path_.back() == "tokLen") && path_[1] == "end") node.spelling.end += value;
    }
    return true;
  }
  bool boolean(bool value) override {
    if (value && path_.size() == 1 && path_[0] == "isImplicit") open_.back().is_foreign = true;
    return true;
  }
  bool null() override { return true; }
  bool number_integer(int64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t /*count*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw Error("Clang's output cannot be read: {}", one_line(error.what()));
  }

 private:
  struct Open {
    size_t node;
    std::string written, plain;
    bool has_place = false;
    bool is_foreign = false;
  };
  struct Links {
    size_t parent;
    std::string id, refers_to, symbol;
  };

  // What comes of a macro counts where that is used.
  bool is_at(std::string_view key) const {
    return path_.size() > 1 && path_[0] == key && std::ranges::count(path_, "spellingLoc") == 0;
  }

  void close_node() {
    const Open open = std::move(open_.back());
    open_.pop_back();
    if (open_.size() == 1 && (open.is_foreign || !open.has_place)) {
      nodes_.resize(open.node);
      links_.resize(open.node);
      return;
    }
    const Type*& type = known_types_[open.written + "=" + open.plain];
    if (type == nullptr)
      type = &types_.emplace_back(
          type_from_text(open.written, open.plain.empty() ? open.written : open.plain));
    nodes_[open.node].type = type;
    nodes_[open.node].size = nodes_.size() - open.node;
  }

  std::vector<Node>& nodes_;
  std::deque<Type>& types_;
  std::vector<Links> links_;
  std::vector<Open> open_;
  std::vector<std::string> path_;  // of keys, within the innermost open node
  std::unordered_map<std::string, const Type*> known_types_;
};

}  // namespace

void read_syntax(std::string_view dump, std::vector<Node>& nodes, std::deque<Type>& types) {
  DumpReader reader(nodes, types);
  nlohmann::json::sax_parse(dump, &reader);
  reader.link();
}

}  // namespace embers

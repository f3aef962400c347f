// Runs the generated parser, with a `ParseTree` in place of ANTLR's tree, and with recovery that follows the layout.
#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "front/syntax/limits.h"
#include "front/syntax/parser/errors.h"
#include "front/syntax/parser/parse_tree.h"
#include "front/syntax/parser/recorder.h"

// Last, because ANTLR undefines `EOF`.
#include "front/syntax/parser/token_stream.h"
#include "grammar/PolyParser.h"

namespace polyc::syntax {
namespace {

class RecordingParser final : public polyc_grammar::PolyParser {
 public:
  RecordingParser(antlr4::TokenStream& input, const TokenList& list, Diagnostics& diagnostics)
      : PolyParser(&input), list_(list), diagnostics_(diagnostics), recorder_(list) {
    setBuildParseTree(false);
    removeErrorListeners();
    setErrorHandler(std::make_shared<Recovery>(*this));
    getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(antlr4::atn::PredictionMode::SLL);
  }

  ParseTree run() && {
    file();
    return std::move(recorder_).finish();
  }

  void enterRule(antlr4::ParserRuleContext* context, std::size_t state, std::size_t rule) override {
    catch_up();
    if (const auto limit = recorder_.open(static_cast<Rule>(rule))) {
      // The rule hasn't begun to catch errors yet, so this one is its parent's.
      recorder_.mark_broken();
      if (!list_.is_damaged(next_token().begin)) report_limit(diagnostics_, *limit, list_.span(next_token()));
      failed_at_ = position();
      is_unwinding_ = true;
      throw antlr4::InputMismatchException(this);
    }
    contexts_.push_back(context);
    PolyParser::enterRule(context, state, rule);
  }

  antlr4::Token* consume() override {
    catch_up();
    recorder_.add_token();
    return PolyParser::consume();
  }

 private:
  class Recovery final : public antlr4::DefaultErrorStrategy {
   public:
    explicit Recovery(RecordingParser& parser) : parser_(parser) {}
    void sync(antlr4::Parser* /*parser*/) override { parser_.skip_strays(); }
    antlr4::Token* recoverInline(antlr4::Parser* /*parser*/) override { return parser_.supply_terminator(); }
    void reportError(antlr4::Parser* /*parser*/, const antlr4::RecognitionException& exception) override {
      parser_.fail(exception);
    }
    void recover(antlr4::Parser* /*parser*/, std::exception_ptr exception) override {
      if (!parser_.resume()) std::rethrow_exception(exception);
    }

   private:
    RecordingParser& parser_;
  };

  TokenIndex position() { return static_cast<TokenIndex>(_input->index()); }
  const Token& next_token() { return list_.tokens[position()]; }

  /// ANTLR has no cheap hook on leaving a rule, so the recorder learns of it at the next event.
  void catch_up() {
    while (!contexts_.empty() && contexts_.back() != _ctx) contexts_.pop_back();
    recorder_.close_to(contexts_.size());
  }

  void skip_to(TokenIndex token) {
    _input->seek(token);
    recorder_.skip_to(token);
  }

  SyntaxError describe(TokenIndex found, const antlr4::misc::IntervalSet& expected) {
    catch_up();
    SyntaxError error{.found = found, .rules = recorder_.open_rules()};
    for (const auto type : expected.toList()) {
      if (type <= 0) continue;
      const std::string quoted(getVocabulary().getLiteralName(static_cast<std::size_t>(type)));
      error.expected.push_back({static_cast<Tok>(type), quoted.empty() ? "" : quoted.substr(1, quoted.size() - 2)});
    }
    return error;
  }

  SyntaxError describe(const antlr4::RecognitionException& exception) {
    const auto found = static_cast<TokenIndex>(exception.getOffendingToken()->getTokenIndex());
    const auto* dead_end = dynamic_cast<const antlr4::NoViableAltException*>(&exception);
    if (dead_end == nullptr || found == position()) return describe(found, getExpectedTokens());
    // The parser was looking ahead. Of the readings that got this far, the grammar's first is the likeliest.
    const auto& guesses = dead_end->getDeadEndConfigs()->configs;
    const auto reading = std::ranges::min(guesses, {}, [](const auto& guess) { return guess->alt; })->alt;
    antlr4::misc::IntervalSet expected;
    for (const auto& guess : guesses) {
      if (guess->alt == reading) expected.addAll(getATN().nextTokens(guess->state));
    }
    return describe(found, expected);
  }

  void report_once(const SyntaxError& error) {
    if (std::exchange(failed_at_, error.found) != error.found) report(error, list_, diagnostics_);
  }

  /// Called in each rule that the error leaves.
  void fail(const antlr4::RecognitionException& exception) {
    if (!std::exchange(is_unwinding_, true)) report_once(describe(exception));
    catch_up();
    recorder_.mark_broken();
  }

  /// Ends the current rule, if it is one after which parsing can go on.
  bool resume() {
    const Recorder::OpenRule& open = recorder_.open_rules().back();
    if (open.rule == Rule::statement || open.rule == Rule::arm || open.rule == Rule::listedItem) {
      skip_to(resume_point(list_, open.rule, open.first_token, failed_at_));
    } else if (open.rule != Rule::file) {
      return false;
    }
    is_unwinding_ = false;
    return true;
  }

  antlr4::Token* supply_terminator() {
    const SyntaxError error = describe(position(), getExpectedTokens());
    if (!is_missing_terminator(error, list_)) throw antlr4::InputMismatchException(this);
    report_once(error);
    return getCurrentToken();
  }

  /// A token that starts no element would end a list, and so break the rule around it. It becomes a broken element.
  void skip_strays() {
    Rule element = Rule::file;
    switch (static_cast<Rule>(_ctx->getRuleIndex())) {
      case Rule::itemList: element = Rule::listedItem; break;
      case Rule::statementList: element = Rule::statement; break;
      case Rule::armList: element = Rule::arm; break;
      default: return;
    }
    const antlr4::misc::IntervalSet& starts = getATN().nextTokens(getATN().states[getState()]);
    while (!is_any(next_token().kind, Tok::Last, Tok::CloseBrace, Tok::End) && !starts.contains(_input->LA(1))) {
      report_once(describe(position(), starts));
      recorder_.open(element);
      recorder_.mark_broken();
      skip_to(resume_point(list_, element, position(), position()));
    }
  }

  const TokenList& list_;
  Diagnostics& diagnostics_;
  Recorder recorder_;
  std::vector<const antlr4::ParserRuleContext*> contexts_;
  TokenIndex failed_at_ = ~TokenIndex{0};
  bool is_unwinding_ = false;
};

}  // namespace

ParseTree parse_tokens(const TokenList& tokens, Diagnostics& diagnostics) {
  TokenStream stream(tokens);
  return RecordingParser(stream, tokens, diagnostics).run();
}

}  // namespace polyc::syntax

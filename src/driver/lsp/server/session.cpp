#include "driver/lsp/server/session.h"

#include <fmt/core.h>

#include <utility>

#include "driver/lsp/protocol/framing.h"
#include "driver/lsp/protocol/uri.h"
#include "driver/lsp/server/documents.h"

namespace polyc::lsp {
namespace {

constexpr int kErrorMessage = 1;
constexpr int kInfoMessage = 3;

/// The user is waiting for these between two keystrokes.
bool is_urgent(const Job& job) {
  return job.method->name == "textDocument/completion" || job.method->name == "textDocument/signatureHelp";
}

Json stale_outcome() { return error_outcome(ErrorCode::ContentModified, "the answer would be out of date"); }

Json watch_sources() {
  Json registration = {{"id", "sources"}, {"method", "workspace/didChangeWatchedFiles"}};
  registration["registerOptions"]["watchers"].push_back({{"globPattern", "**/*.poly"}});
  return {{"registrations", Json::array({registration})}};
}

}  // namespace

Session::Session(std::string version, std::string folder)
    : queues{JobQueue(client_, folder_), JobQueue(client_, folder_)},
      version_(std::move(version)),
      folder_(std::move(folder)),
      publisher_([this](Json params) { notify("textDocument/publishDiagnostics", std::move(params)); }) {}

void Session::send(Json message) {
  message["jsonrpc"] = "2.0";
  if (message.contains("params") && message["params"].is_null()) message.erase("params");
  outbox += write_message(message);
}

void Session::reply(const Json& id, Json outcome) {
  outcome["id"] = id;
  send(std::move(outcome));
}

void Session::notify(std::string_view method, Json params) {
  send({{"method", method}, {"params", std::move(params)}});
}

void Session::ask_client(std::string_view method, Json params) {
  send({{"id", ++requests_sent_}, {"method", method}, {"params", std::move(params)}});
}

void Session::receive(std::string& inbox) {
  std::string_view rest = inbox;
  while (!is_exiting_) {
    const Frame frame = first_frame(rest);
    if (frame.kind == Frame::Kind::Incomplete) break;
    rest.remove_prefix(frame.size);
    const bool is_garbage = frame.kind == Frame::Kind::Malformed;
    // One error stands for all the bytes up to the next message, however they arrive.
    if (std::exchange(is_skipping_garbage_, is_garbage) && is_garbage) continue;
    const Json outcome = outcome_of([&] {
      if (is_garbage) throw RequestFailure(ErrorCode::ParseError, std::string(frame.text));
      handle(parse_message(frame.text));
      return nullptr;
    });
    if (outcome.contains("error")) reply(nullptr, outcome);
  }
  inbox.erase(0, inbox.size() - rest.size());
}

void Session::handle(const Json& message) {
  if (!message.is_object()) throw RequestFailure(ErrorCode::InvalidRequest, "a message is a JSON object");
  const bool is_response = !message.contains("method") && (message.contains("result") || message.contains("error"));
  if (is_response) return;
  const Json id = message.value("id", Json());
  if (message.contains("id") && !id.is_string() && !id.is_number_integer()) {
    throw RequestFailure(ErrorCode::InvalidRequest, "an `id` is an integer or a string");
  }
  const Json method = message.value("method", Json());
  if (!method.is_string() || message.value("jsonrpc", Json()) != "2.0") {
    return reply(id, error_outcome(ErrorCode::InvalidRequest, R"(a request has "jsonrpc": "2.0" and a "method")"));
  }
  const Json outcome = outcome_of([&] {
    const Json params = message.value("params", Json::object());
    id.is_null() ? handle_notification(method, params) : handle_request(id, method, params);
    return nullptr;
  });
  if (!outcome.contains("error")) return;
  if (!id.is_null()) return reply(id, outcome);
  const std::string problem = outcome.at("error").at("message");
  notify("window/logMessage",
         {{"type", kErrorMessage}, {"message", fmt::format("ignored {}: {}", method.dump(), problem)}});
}

void Session::handle_request(const Json& id, const std::string& method, const Json& params) {
  if (state_ == State::ShutDown) throw RequestFailure(ErrorCode::InvalidRequest, "the server has been shut down");
  if (method == "initialize") {
    if (state_ != State::New) throw RequestFailure(ErrorCode::InvalidRequest, "the server is already initialized");
    client_ = Client(params.value("capabilities", Json::object()));
    state_ = State::Running;
    const Json info = {{"name", "polyc"}, {"version", version_}};
    return reply(id, {{"result", {{"capabilities", server_capabilities()}, {"serverInfo", info}}}});
  }
  if (state_ == State::New) throw RequestFailure(ErrorCode::ServerNotInitialized, "`initialize` must come first");
  if (method == "shutdown") {
    state_ = State::ShutDown;
    shutdown_id_ = id;
    return;
  }
  if (method == "workspace/executeCommand") return execute_command(id, params);
  const Method* known = method.starts_with("textDocument/") ? find_method(method) : nullptr;
  if (known == nullptr) throw RequestFailure(ErrorCode::MethodNotFound, fmt::format("there is no method `{}`", method));
  enqueue(*known, id, params);
}

void Session::execute_command(const Json& id, const Json& params) {
  const auto command = params.at("command").get<std::string>();
  if (command != kViewVariant && command != kOpenAsRust) {
    throw RequestFailure(ErrorCode::InvalidParams, fmt::format("there is no command `{}`", command));
  }
  const Json& argument = params.at("arguments").at(0);
  if (command == kOpenAsRust) return enqueue(*find_method(command), id, argument);
  note_change(view_variant(snapshot_, argument));
  reply(id, {{"result", nullptr}});
  refresh_decorations();
}

void Session::enqueue(const Method& method, const Json& id, const Json& params) {
  if (!params.at("textDocument").at("uri").is_string())
    throw RequestFailure(ErrorCode::InvalidParams, "a `uri` is a string");
  const auto finish = [this, id, &method](Json outcome) {
    if (method.name == kOpenAsRust && outcome.contains("result")) show_expansion(outcome["result"]);
    reply(id, std::move(outcome));
  };
  queues.at(method.is_slow ? 1 : 0).add({&method, id, params, snapshot_, finish});
}

void Session::show_expansion(const Json& result) {
  if (!client_.shows_documents) {
    const std::string path = path_of_uri(result.at("uri").get<std::string>());
    return notify("window/showMessage", {{"type", kInfoMessage}, {"message", "The Rust is in " + path}});
  }
  Json params = result;
  params["takeFocus"] = true;
  ask_client("window/showDocument", std::move(params));
}

void Session::handle_notification(const std::string& method, const Json& params) {
  if (method == "exit") is_exiting_ = true;
  if (method == "exit" && state_ != State::ShutDown) {
    undiagnosed_.clear();
    for (JobQueue& queue : queues) queue.drop([](const Job&) { return true; }, stale_outcome());
  }
  if (method == "$/cancelRequest") {
    const auto is_meant = [&](const Job& job) { return !job.id.is_null() && job.id == params.at("id"); };
    if (!params.contains("id")) throw RequestFailure(ErrorCode::InvalidParams, "it has no `id`");
    for (JobQueue& queue : queues) queue.drop(is_meant, error_outcome(ErrorCode::RequestCancelled, "cancelled"));
  }
  if (state_ != State::Running) return;
  if (method == "initialized" && client_.watches_files) ask_client("client/registerCapability", watch_sources());
  if (method == "textDocument/didOpen") note_change(open_document(snapshot_, params));
  if (method == "textDocument/didChange") note_change(change_document(snapshot_, params));
  if (method == "textDocument/didClose") {
    const std::string path = close_document(snapshot_, params);
    publisher_.forget(path);
    note_change(path);
  }
  if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
    ++snapshot_.disk_revision;
    note_change("");
    refresh_decorations();
  }
}

void Session::note_change(const std::string& path) {
  undiagnosed_.clear();
  for (const auto& [open, document] : snapshot_.documents) {
    undiagnosed_.insert(open == path ? undiagnosed_.begin() : undiagnosed_.end(), open);
  }
  const auto is_stale = [&](const Job& job) {
    if (job.method->name == kDiagnose) return true;
    return job.method->is_decoration && path_of_uri(job.params.at("textDocument").at("uri").get<std::string>()) == path;
  };
  for (JobQueue& queue : queues) queue.drop(is_stale, stale_outcome());
}

void Session::refresh_decorations() {
  if (client_.refreshes_hints) ask_client("workspace/inlayHint/refresh");
  if (client_.refreshes_lenses) ask_client("workspace/codeLens/refresh");
  if (client_.refreshes_tokens) ask_client("workspace/semanticTokens/refresh");
}

void Session::diagnose_next() {
  const std::string path = std::move(undiagnosed_.front());
  undiagnosed_.pop_front();
  const std::shared_ptr<const Document> document = snapshot_.documents.at(path);
  const auto finish = [this, path, document](Json outcome) {
    if (outcome.contains("result")) return publisher_.update(path, *document, outcome["result"]);
    if (outcome["error"]["code"] == static_cast<std::int32_t>(ErrorCode::ContentModified)) return;
    publisher_.update(path, *document,
                      {{document->uri, Json::array({internal_error_diagnostic(outcome["error"]["message"])})}});
  };
  queues[0].add_first(
      {find_method(kDiagnose), nullptr, {{"textDocument", {{"uri", document->uri}}}}, snapshot_, finish});
}

void Session::advance() {
  JobQueue& quick = queues[0];
  while (!quick.is_busy() && (quick.next() != nullptr || !undiagnosed_.empty())) {
    // A request about an earlier text goes first, while the worker still has that text's analysis.
    const Job* waiting = quick.next();
    const bool must_yield = waiting != nullptr && (is_urgent(*waiting) || waiting->snapshot != snapshot_);
    if (!undiagnosed_.empty() && !must_yield) diagnose_next();
    quick.start();
  }
  if (!quick.is_busy()) queues[1].start();
  if (shutdown_id_ && is_idle()) reply(*std::exchange(shutdown_id_, std::nullopt), {{"result", nullptr}});
}

}  // namespace polyc::lsp

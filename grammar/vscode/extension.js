const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("poly").get("compiler");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "poly" }));
  client = new LanguageClient("poly", "Poly", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();

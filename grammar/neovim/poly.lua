vim.filetype.add({ extension = { poly = "poly" } })
vim.lsp.config("polyc", {
  cmd = { "polyc", "lsp" },
  filetypes = { "poly" },
  on_attach = function(_, buffer)
    vim.bo[buffer].commentstring = "// %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("polyc")

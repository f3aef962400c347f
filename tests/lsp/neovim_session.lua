-- Uses the buffer as a user would, and prints what Neovim shows, as JSON.
local function wait_for(look)
  local found
  assert(vim.wait(100000, function() found = look() return found end, 20), debug.traceback("nothing came"))
  return found
end

local function some(list) return #list > 0 and list end

local function run()
  local seen = {}
  local buffer = vim.api.nvim_get_current_buf()
  local error = wait_for(function() return vim.diagnostic.get(buffer)[1] end)
  seen.error = { error.message, vim.api.nvim_buf_get_text(buffer, error.lnum, error.col, error.end_lnum, error.end_col, {})[1] }
  vim.api.nvim_buf_set_text(buffer, error.lnum, error.col, error.end_lnum, error.end_col, { "x" })
  wait_for(function() return #vim.diagnostic.get(buffer) == 0 end)

  vim.fn.search("squares:")
  vim.lsp.buf.hover()
  local float = wait_for(function() return vim.b[buffer].lsp_floating_preview end)
  seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, false)

  local function hints_with(label)
    local labels = vim.tbl_map(function(each) return each.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = buffer }))
    return vim.list_contains(labels, label) and labels
  end
  seen.hints = wait_for(function() return hints_with("diverges: Loud") end)

  seen.lenses = vim.tbl_map(function(each) return each.lens.command.title end,
    wait_for(function() return some(vim.lsp.codelens.get({ bufnr = buffer })) end))
  local function run_lens(title)
    vim.fn.search("fn smooth")
    vim.ui.select = function(items, options, choose)
      choose(vim.iter(items):find(function(item) return options.format_item(item):find(title, 1, true) end))
    end
    vim.lsp.codelens.run()
  end
  run_lens("Quiet")
  seen.dimmed = vim.tbl_map(function(each) return { each.lnum, each._tags.unnecessary } end,
    wait_for(function() return some(vim.diagnostic.get(buffer)) end))
  seen.viewed_hints = wait_for(function() return hints_with(" = ()") end)
  seen.token = wait_for(function() return some(vim.lsp.semantic_tokens.get_at_pos(buffer, 1, 23) or {}) end)[1].type

  run_lens("Open Quiet as Rust")
  seen.rust = wait_for(function() return vim.bo.filetype == "rust" and vim.api.nvim_get_current_line() end)
  return seen
end

local succeeded, result = pcall(run)
io.stdout:write(vim.json.encode(succeeded and result or { failure = result }))
vim.cmd("qall!")

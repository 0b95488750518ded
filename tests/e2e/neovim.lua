-- Opens a file as an author would, applies the E322 fix and saves. Prints the codes seen before and after.
local function codes(buffer)
  return vim.iter(vim.diagnostic.get(buffer)):map(function(found) return found.code end):totable()
end

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. what)
end

vim.cmd("filetype on")
vim.cmd.edit(arg[1])
wait_for("E322", function() return vim.list_contains(codes(0), "E322") end)
wait_for("the unopened file's finding", function() return vim.list_contains(codes(), "write-to-read-only-grant") end)
local before = codes(0)

-- Neovim counts columns in bytes, and U+2028 ends no line.
vim.api.nvim_buf_set_lines(0, 1, 2, true, { 'GOAL: "Greet \u{1F6CE} every\u{2028}guest"' })
vim.api.nvim_buf_set_text(0, 1, 18, 1, 18, { "each and " })
vim.fn.search("grant_memory")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the fix", function() return not vim.list_contains(codes(0), "E322") end)
vim.cmd("silent write")

io.stdout:write(vim.json.encode({ before = before, after = codes(0) }))

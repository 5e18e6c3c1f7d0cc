-- Goes before each random program. A program's reply is `log`.
local log, saved, calls = {}, {}, 0

local function show(value)
  local kind = type(value)
  if kind == 'number' then return value ~= value and 'nan' or ('%.17g'):format(value) end
  if kind == 'string' then return '"' .. value .. '"' end
  return (kind == 'boolean' or kind == 'nil') and tostring(value) or kind
end

local function note(...)
  local shown = {}
  for i = 1, select('#', ...) do shown[i] = show((select(i, ...))) end
  if #log < 2000 then log[#log + 1] = table.concat(shown, ' ') end
end

-- These keep values from growing without end, and from NaN and -0, which processors print differently.
local function finite(n) return (n > -1e17 and n < 1e17) and n + 0 or 1 end
local function whole(n) return math.floor(math.abs(n)) % 1000 end
local function short(s) return #s > 9000 and s:sub(-70) or s end

local function isTired()
  calls = calls + 1
  return calls > 300
end

-- After an error that is a table, Redis's `pcall` gives a third value.
local function outcome(ok, first, ...)
  if ok then return ok, first, ... end
  return ok, first
end

-- A saved function may call itself. This keeps it well within the limit on nested C calls.
local nesting = 0
local function callSaved(slot, ...)
  if nesting == 3 then return end
  nesting = nesting + 1
  note(outcome(pcall(saved[slot] or error, ...)))
  nesting = nesting - 1
end

local function sortedEntries(t)
  local entries = {}
  for key, value in pairs(t) do entries[#entries + 1] = show(key) .. '=' .. show(value) end
  table.sort(entries)
  return table.concat(entries, ',')
end

local object = {}
object.__index = {x = 'inherited', [2] = 2, twice = function(self, n) return n * 2, self.n end}
object.__newindex = function(t, key, value) note('newindex', key) rawset(t, key, value) end
object.__add = function(a, b) return type(a) .. type(b) end
object.__concat = object.__add
object.__unm = function() return 'negated' end
object.__eq = function(a, b) return a.n == b.n end
object.__lt = function(a, b) return a.n < b.n end
object.__call = function(self, ...) return self.n, ... end

-- What only the weak table holds is made in a coroutine, so that no stack still has it afterwards.
local function survivors(mode, kept, count)
  local weak = setmetatable({}, {__mode = mode})
  coroutine.wrap(function()
    for i = 1, count do weak[mode == 'v' and i or {}] = mode == 'k' and i or {} end
    weak[kept], weak.name = kept, 'text' .. count
  end)()
  collect()
  local left = 0
  for _ in pairs(weak) do left = left + 1 end
  return left, weak[kept] == kept, weak.name
end

-- Each instruction, with operands that are plain and operands that are not.
local meta = {}
for _, name in ipairs({'add', 'sub', 'mul', 'div', 'mod', 'unm', 'concat', 'eq', 'lt', 'le', 'index', 'call'}) do
  meta['__' .. name] = function() return name end
end
meta.__newindex = function(_, key) note('newindex', key) end

local function values()
  return {nil, true, false, 0, 1, 2.5, -3, '2', 'x', {}, {7, x = 8}, setmetatable({7, x = 8}, meta),
    setmetatable({}, meta), setmetatable({}, {__index = {x = 9}}), function(...) return ... end, type}
end

local operations = {
  function(a, b) return a + b, a - b, a * b, -a end,
  function(a, b) return a / b, a % b end,
  function(a, b) return a .. b .. 'c' end,
  function(a, b) return a == b, a ~= b, not a, a and b, a or b, a == 1, b == 'x' end,
  function(a, b) return a < b, a <= b, a > 1, 1 >= b end,
  function(a, b) return a[b], a.x, a[1], #a end,
  function(a, b) a[b] = 5 a.x = nil a.y = b return a[b], a.x, a.y end,
  function(a, b) return a(b) end,
  function(a, b) local x, y, z = a(b, 1) return x, y, z, (a(b)) end,
  function(a, b) return a:x(b) end,
  function(a, b) local n = 0 for i = a, b do n = n + i end for i = b, a, -0.5 do n = n + i end return n end,
  function(a, b) for k, v, extra in next, a, b do note(k, v, extra) end end,
  function(...) local t = {...} return select('#', ...), #{1, ...}, t[1], t[2] end,
  function(a, ...) return a, arg.n, arg[1] end,
}
for _, operation in ipairs(operations) do
  for i = 1, 16 do
    local all = values()
    for j = 1, 16 do note(pcall(operation, all[i], all[j])) end
  end
end

local counters = {}
for i = 1, 2000 do
  local count, log = i, {}
  counters[i % 7 + 1] = {function() count = count + 1 log = {log[1], 'n' .. count} end, function() return count, log[2] end}
  local pair = counters[random(7)]
  if pair then pair[1]() note(pair[2]()) end
end

local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
local function loop(n) if n == 0 then return 'done' end return loop(n - 1) end
note(depth(5000), loop(1e4))

local numbers = coroutine.wrap(function(n) while true do n = n + coroutine.yield(n, 'more') end end)
for i = 1, 5 do note(numbers(i)) end
repeat local n = random(10) note(n) until n == 3

-- The order of `pairs` and the border that `#` finds depend on where each key lies.
-- The collector takes deleted keys out of a table, which changes where they go when they come back.
collectgarbage('stop')
local keys = {
  function() return 'k' .. random(40) end,
  function(t) return #t + 1 end,
  function() return random(40) end,
  function() return pick({'a', 'b', 'c', 0, -1, 1.5, 1e6, true, false}) end,
}
for _ = 1, 300 do
  local t = pick({{}, {}, {}, {1, 2, 3}, {a = 1, b = 2, c = 3}, {1, nil, 3, x = 1}})
  local kinds = {pick(keys), pick(keys), keys[1]}
  for step = 1, random(90) do
    local key, action = kinds[random(step < 30 and 1 or 3)](t), random(8)
    if action == 1 then t[key] = nil
    elseif action == 2 then rawset(t, key, step)
    elseif action == 3 and kinds[1] ~= keys[1] then table.insert(t, step)
    else t[key] = step end
  end
  note(#t, pcall(table.concat, t, ','), unpack(t))
  note(unpack(t, random(3), random(6)))
  for i, value in ipairs(t) do note(i, value) end
  for key, value in pairs(t) do
    note(key, value, t[key])
    if random(3) == 1 then t[key] = nil end
  end
  for key in next, t do note(key) end
end

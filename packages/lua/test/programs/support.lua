-- Goes before each program, which notes what it sees and returns a digest of that.
local seed, digest = 1, 0

local function random(count)
  seed = seed * 16807 % 2147483647
  return seed % count + 1
end

local function pick(list)
  return list[random(#list)]
end

local function note(...)
  for i = 1, select('#', ...) do
    local value = select(i, ...)
    local kind = type(value)
    local text = (kind == 'table' or kind == 'function') and kind or kind .. tostring(value)
    -- Without the line of an error, or the sign of NaN.
    text = text:gsub('user_script:%d+: ', ''):gsub('%-nan', 'nan')
    for j = 1, #text do digest = (digest * 31 + text:byte(j)) % 2147483647 end
  end
end

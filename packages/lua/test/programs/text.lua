local function number()
  local digits = (random(2e7) - 1e7) * pick({1, 1, 1e7 + 3, 999999999})
  return pick({digits, digits / 10 ^ random(20), digits / 2 ^ random(12), digits / 3, random(1000) / 8})
end

local edges = {0, 0.5, 1e-4, 9.99999999999999e-5, 1e13 + 0.5, 1e14 - 1, 1e14 - 0.25, 1e14, 2 ^ 53, 1 / 0, -1 / 0}
local formats = {'%d', '%5d', '%05d', '%015d', '%.3d', '%-5d', '%s', '%20s', '%.2s', '%f', '%.0f', '%.2f', '%012.3f',
  '%9.f', '%.17f', '%.20f', '%%%d', '%', '%100d', '%d %d'}
for i = 1, 1500 do
  local value = edges[i] or number()
  note(value, 'a' .. value .. -value, tonumber(tostring(value)) == value, (value .. '') + 0 == value)
  note(pcall(string.format, '<' .. pick(formats) .. '>', pick({value, tostring(value)})))
end
for _, text in ipairs({'', '-', '.', '1.', '.5', '-0', '007', '1.2.3', '--1', '+1', ' 1 ', '1e3', '1e', '0x10', '1\0x',
  '123456789012345', '1234567890123456789', '0.1234567890123456', '1e400', ('1'):rep(40)}) do
  note(tonumber(text), pcall(function() return ('%.17g'):format(text * 1) end))
  note(pcall(string.format, '%s|%5s', text, text))
end
for _, length in ipairs({0, 3, 7, 8, 9, 255, 256, 4095, 4096, 4097}) do
  local text = ('abcdefghijk'):rep(length):sub(1, length)
  local twice = text .. text
  note(#twice, twice == table.concat({text, text}), twice == ('%s%s'):format(text, text), (twice .. 1.5):sub(-9))
end

import { expect, test } from 'vitest';
import { createSandbox, evaluate } from './support';

// Each `#*` matches nothing and costs Lua's matcher one level, so the rest of the pattern is handed over.
const SOURCE = `
  local pieces = {'a', 'b', 'a', 'b', '.', '.', '*', '+', '-', '?', '*', '-', '(', ')', '(', ')', '()', '(a)', '(.-)',
    '%1', '%2', '%0', '$', '%a', '%A', '%d', '%s', '%p', '%c', '%l', '%U', '%w', '%x', '%z', '%.', '%', '%bab', '%b()',
    '%baa', '%b', '%f[a]', '%f[%z]', '%f', '[ab]', '[^a]', '[a-c]', '[]a]', '[%d-]', '[a-%]]', '[%]-b]', '[', '[^', ']'}
  local letters = {'a', 'a', 'a', 'b', 'b', 'c', 'B', '1', ' ', '(', ')', '.', ']', '-', '%', '\\0', '\\n', '\\233'}
  local function draw(from, most)
    local drawn = {}
    for i = 1, math.random(0, most) do drawn[i] = from[math.random(#from)] end
    return table.concat(drawn)
  end
  local padding, matches = ('#*'):rep(600), 0
  for _ = 1, 10000 do
    local text, before, rest = draw(letters, 8), math.random(4) == 1 and '(.?' or '', draw(pieces, 5)
    local shallow = cjson.encode({pcall(string.find, text, before .. '#*' .. rest)})
    local deep = cjson.encode({pcall(string.find, text, before .. padding .. rest)})
    if deep ~= shallow then return cjson.encode({text, before, rest, shallow, deep}) end
    if deep:find('^%[true,') then matches = matches + 1 end
  end
  return matches > 1000 and 'same'`;

test("the matcher for deep patterns gives what Lua's own does", () => {
  expect(evaluate(createSandbox(), SOURCE)).toBe('same');
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createSandbox, evaluate, popText, start } from './support';

const read = (name) => readFileSync(new URL(`programs/${name}.lua`, import.meta.url), 'latin1');
const program = (name) => `${read('support')}${read(name)}return digest`;

/** What Redis 8.8.0 answers to EVAL of each. */
const DIGESTS = [
  ['tables', '1904543241'],
  ['text', '79223618'],
  ['instructions', '1974403357'],
];

test.each(DIGESTS)('%s behave as in Redis', (name, digest) => {
  expect(evaluate(createSandbox(), program(name))).toBe(digest);
});

test('a string is one string, whether or not it has been a key, as the table of strings grows and shrinks', () => {
  const source = `local keys, others = {}, {}
    local function name(i) return ('x'):rep(i % 40) .. i end
    local function areFound(count)
      for i = 1, count do
        if keys[name(2 * i)] ~= i or keys[name(2 * i + 1)] or others[i] ~= name(2 * i + 1) then return false end
      end
      return true
    end
    for i = 1, 5000 do keys[name(2 * i)], others[i] = i, name(2 * i + 1) end
    local whenMany = areFound(5000)
    for i = 51, 5000 do keys[name(2 * i)], others[i] = nil, nil end
    for i = 1, 5 do collectgarbage() end
    return tostring(whenMany and areFound(50))`;
  expect(evaluate(createSandbox(), source)).toBe('true');
});

test.each(DIGESTS.slice(1))(
  '%s behave the same when paused often, with the collector always part way',
  (name, digest) => {
    const sandbox = createSandbox();
    const limits = { mayPause: true, budget: 1, overtime: Infinity };
    const busyCollector = 'collectgarbage("setstepmul", 120) collectgarbage("setpause", 0) ';
    let outcome = start(sandbox, busyCollector + program(name), limits);
    expect(outcome).toBe('paused');
    while (outcome === 'paused') outcome = sandbox.resume(limits);
    expect(popText(sandbox)).toBe(digest);
  },
);

import { Slice } from '@russet/bytes';
import { describe, expect, test } from 'vitest';
import { LuaAbort, LuaTimeout } from '../src';
import { createSandbox, evaluate, popText, start, UNLIMITED } from './support';

const SHORT = { mayPause: true, budget: 3, overtime: 20 };

function withGlobal(name, run, options = {}) {
  const setUp = (lua) => {
    lua.pushFunction(run);
    lua.setGlobal(name);
  };
  return createSandbox({ setUp, ...options });
}

/** Runs the script with all but about `room` bytes of the VM's memory taken. */
function runInRoom(sandbox, source, room) {
  const { api } = sandbox.lua;
  sandbox.compile(Slice.fromLatin1(source), '@user_script', UNLIMITED);
  const taken = [];
  const spared = api.resize(0, room);
  for (let size = 2 ** 24; size >= 8; size /= 2) {
    for (let block = api.resize(0, size); block !== 0; block = api.resize(0, size)) taken.push(block);
  }
  api.free(spared);
  try {
    return sandbox.call(0, UNLIMITED);
  } catch (error) {
    expect(error).toEqual(new LuaAbort('not enough memory'));
    expect(sandbox.broken).toBe(true);
    return 'broken';
  } finally {
    if (!sandbox.broken) for (const block of taken) api.free(block);
  }
}

describe('pausing', () => {
  const work = 'local function work() local n = 0 for i = 1, 3e5 do n = n + 1 end return n end';

  test.each([
    ['return work()', '300000'],
    ['return select(2, pcall(work))', '300000'],
    ['local function f() return pcall(work) end return select(3, pcall(f)) + work()', '600000'],
    ['return select(2, pcall(function() work() error("late", 0) end))', 'late'],
    ['return select(2, xpcall(function() work() error("late", 0) end, string.upper))', 'LATE'],
    ['local n = 0 for i = 1, 5e4 do pcall(function() n = n + 1 end) end return n', '50000'],
    ['pcall(work) error("at the end")', 'user_script:1: at the end'],
  ])('%s goes on where it stopped', (source, expected) => {
    const sandbox = createSandbox();
    let outcome = start(sandbox, `${work} ${source}`, SHORT);
    expect(outcome).toBe('paused');
    while (outcome === 'paused') outcome = sandbox.resume(SHORT);
    expect(popText(sandbox)).toBe(expected);
    expect(sandbox.lua.size).toBe(0);
  });

  test('a paused run can be abandoned, whatever it catches', () => {
    const sandbox = createSandbox();
    const source = 'local function spin() while true do end end\nwhile true do xpcall(spin, spin) end';
    expect(start(sandbox, source, SHORT)).toBe('paused');
    sandbox.abandon();
    expect(sandbox.position).toBe('@user_script:1');
    expect(evaluate(sandbox, 'collectgarbage() return 1')).toBe('1');
  });
});

describe('a run that cannot pause', () => {
  test('is ended cleanly between two instructions', () => {
    const sandbox = createSandbox();
    const source = 'while true do pcall(function() while true do end end) end';
    expect(() => start(sandbox, source, { ...SHORT, mayPause: false })).toThrow(LuaTimeout);
    expect(sandbox.broken).toBe(false);
    expect(evaluate(sandbox, 'collectgarbage() return 1')).toBe('1');
  });

  test.each([
    'coroutine.wrap(function() while true do pcall(function() while true do end end) end end)()',
    'table.sort({1, 2, 3}, function() while true do end end)',
    'return setmetatable({}, {__index = function() while true do end end}).x',
    'xpcall(error, function() while true do end end)',
    'load(function() return " " end)',
    'string.find(("a"):rep(1e4), ("a*"):rep(30) .. "b")',
    'string.find(("a"):rep(1e5), ("a"):rep(2e4) .. "b", 1, true)',
    'string.find(("a"):rep(1e4), ("#*"):rep(600) .. ("a*"):rep(30) .. "b")',
    'table.insert({}, -2^31, 1)',
    'coroutine.wrap(function() local function f() return f() end f() end)()',
    'coroutine.wrap(function() for _ in pairs({1}) do repeat until false end end)()',
    'local t = {} for i = 1, 100 do t = {t, t} end cjson.encode(t)',
  ])('%s is ended', (source) => {
    expect(() => start(createSandbox(), source, SHORT)).toThrow(LuaTimeout);
  });
});

test('a host function that reports a long time has the clock read', () => {
  let time = 0;
  const slow = () => {
    time += 10;
    sandbox.noteTime(10);
    return 0;
  };
  const sandbox = withGlobal('slow', slow, { now: () => time });
  expect(start(sandbox, 'slow() return 1', SHORT)).toBe('paused');
});

describe('lifted limits', () => {
  const WORK = 'local function work() for i = 1, 3e6 do end end';

  function committing(options) {
    const commit = () => {
      sandbox.liftLimits();
      return 0;
    };
    const sandbox = withGlobal('commit', commit, options);
    return sandbox;
  }

  test('hold through pauses, and only for that run', () => {
    const sandbox = committing({ memoryLimit: 2 ** 24 });
    const stuck = 'coroutine.wrap(work)()';
    let outcome = start(sandbox, `${WORK} commit() work() ${stuck} return #("x"):rep(2e7)`, SHORT);
    expect(outcome).toBe('paused');
    while (outcome === 'paused') outcome = sandbox.resume(SHORT);
    expect(popText(sandbox)).toBe('20000000');
    expect(evaluate(sandbox, 'return #("x"):rep(1e8)')).toBe('not enough memory');
    expect(() => start(sandbox, `${WORK} ${stuck}`, SHORT)).toThrow(LuaTimeout);
  });

  test('save a run that was about to be ended', () => {
    const source = `${WORK} coroutine.wrap(function() work() commit() end)() work() return 1`;
    expect(evaluate(committing(), source, { ...SHORT, mayPause: false })).toBe('1');
  });
});

describe('memory', () => {
  const memoryLimit = 32 * 1024 * 1024;

  test.each([
    'return ("x"):rep(2^40)',
    'return ("x"):rep(2^31 - 1)',
    'local s = "x" while true do s = s .. s end',
    'local t = {("x"):rep(1e6)} for i = 1, 15 do t = {t, t, t} end return cmsgpack.pack(t)',
  ])('%s runs out, and the next script does not', (source) => {
    const sandbox = createSandbox({ memoryLimit });
    expect(evaluate(sandbox, source)).toBe('not enough memory');
    expect(sandbox.reservedMemory).toBeLessThanOrEqual(memoryLimit);
    expect(evaluate(sandbox, 'return #("x"):rep(1e6)')).toBe('1000000');
  });

  test('with no room left even to tidy up, the VM is given up', () => {
    const sandbox = createSandbox({ memoryLimit });
    expect(() => start(sandbox, 'local t while true do t = {t} end')).toThrow('not enough memory');
    expect(sandbox.broken).toBe(true);
  });

  test('may run out at any allocation, and leave the VM sound', () => {
    const source = `collectgarbage('stop') local all = {}
      for i = 1, 40 do
        local text = 'key' .. i .. salt()
        local t = {i, text, x = 1}
        for j = 1, 9 do t[j] = j t[text .. j] = function() return i, j end end
        local names, list = {}, {}
        for j = 1, 5 do names[text .. j] = ('%d'):format(j + i) table.insert(list, tostring(j / i)) end
        all[i] = {t, names, table.concat(list), cjson.decode('{"a":[1,"b"]}'), pcall(function() return unpack(list) end)}
      end
      local sum = 0
      for i, each in ipairs(all) do for _, value in pairs(each[2]) do sum = sum + value + #each[3] + each[1][9] end end
      return sum`;
    let salt = 0;
    const pushSalt = (lua) => {
      lua.pushNumber(salt);
      return 1;
    };
    const create = () => withGlobal('salt', pushSalt, { memoryLimit: 2 ** 24 });
    let sandbox = create();
    const expected = evaluate(sandbox, source);
    const seen = { failed: 0, returned: 0, broken: 0 };
    for (let room = 64; room < 200_000; room += 16 * (1 + (room >> 10)), salt++) {
      const outcome = runInRoom(sandbox, source, room);
      seen[outcome]++;
      if (outcome === 'broken') {
        sandbox = create();
        continue;
      }
      expect(popText(sandbox)).toBe(outcome === 'failed' ? 'not enough memory' : expected);
      expect(evaluate(sandbox, source)).toBe(expected);
      evaluate(sandbox, 'for i = 1, 6 do collectgarbage() end');
      expect(sandbox.usedMemory).toBeLessThan(64 * 1024);
    }
    expect(seen.failed).toBeGreaterThan(200);
    expect(seen.returned).toBeGreaterThan(0);
  });

  test('what small objects leave free serves a large one', () => {
    const sandbox = createSandbox({ memoryLimit });
    const fill = 'local t for i = 1, 3e5 do t = {t} end t = nil collectgarbage()';
    expect(evaluate(sandbox, `${fill} return #("x"):rep(1e7)`)).toBe('10000000');
  });

  test('runs leave nothing behind', () => {
    const sandbox = createSandbox();
    for (let i = 0; i < 2000; i++)
      evaluate(sandbox, 'cjson.new() pcall(function() error("a") end) error("b")');
    evaluate(sandbox, 'collectgarbage()');
    expect(sandbox.usedMemory).toBeLessThan(64 * 1024);
  });

  test('a limit that the VM cannot keep is refused', () => {
    expect(() => createSandbox({ memoryLimit: 1000 })).toThrow('between 16 MB and 2 GB');
  });
});

describe('recursion', () => {
  test.each([
    ['cmsgpack.unpack(("\\145"):rep(1e5))', 'user_script:1: Too many nested data structures in input.'],
    [
      'cjson.decode_max_depth(1e6) cjson.decode(("["):rep(1e5))',
      'user_script:1: Found too many nested data structures (2001) at character 2001',
    ],
    [
      'cjson.encode_max_depth(1e6) local t = {} t.a = t cjson.encode(t)',
      'user_script:1: Cannot serialise, excessive nesting (2001)',
    ],
    ['local function f() return 1 + f() end f()', 'user_script:1: stack overflow'],
    ['local function f() local _, e = pcall(f) error(e, 0) end f()', 'C stack overflow'],
    ['string.find(("a"):rep(1e6), ("a?"):rep(1e6))', 'user_script:1: pattern too complex'],
  ])('%s is an error', (source, expected) => {
    expect(evaluate(createSandbox(), source)).toBe(expected);
  });

  test('in the host breaks the VM and nothing else', () => {
    const recurse = () => recurse() + 1;
    const sandbox = withGlobal('recurse', recurse);
    expect(() => start(sandbox, 'recurse()')).toThrow(LuaAbort);
    expect(sandbox.broken).toBe(true);
  });
});

import { describe, expect, test } from 'vitest';
import { createSandbox, evaluate, showing } from './support';

/** Lua expressions, and what Redis 8.8.0 gives for them. */
const CASES = {
  standard: [
    [
      "tonumber('0x'), tonumber(' -0X '), tonumber('0x', 10), tonumber('0x10'), '0x.8' + 1",
      'nil nil nil 16 1.5',
    ],
    ["'0x' + 1", 'user_script:3: attempt to perform arithmetic on a string value'],
    ["loadstring('return 0x')", `nil [string "return 0x"]:1: malformed number near '0x'`],
    ["#('a'):rep(2e4):match(('a?'):rep(2e4)), #('ab'):rep(5e3):match(('a-b'):rep(5e3))", '20000 10000'],
    ['10/2, 2^53, 1e15, 0.1, 1/0', '5 9.007199254741e+15 1e+15 0.1 inf'],
    [
      "string.format('%d %x %5.3d %d', 2^53, -1, -5, 1e300)",
      '9007199254740992 ffffffffffffffff  -005 -9223372036854775808',
    ],
    [
      "string.format('%s%%%-14d|%+d|%#X|%#o|%020d|%.1f', 'a', 2^40, 2^31, 2^35, 2^33, -2^40, -1)",
      'a%1099511627776 |+2147483648|0X800000000|0100000000000|-0000001099511627776|-1.0',
    ],
    ["string.format('%d %u', '1700000000000', 2^63)", '1700000000000 9223372036854775808'],
    ["string.format('%d %d', 2^40)", "user_script:3: bad argument #3 to 'format' (no value)"],
    ["string.format('%d', {})", "user_script:3: bad argument #2 to 'format' (number expected, got table)"],
    ["('abc'):sub(2, 2^40), ('abc'):sub(-2^40, 2)", 'bc ab'],
    [
      "tonumber('ffffffffff', 16), tonumber(' 0x1F ', 16), tonumber('12', 2), tonumber('zz', 36), tonumber('', 16), tonumber('1e2')",
      '1099511627775 31 nil 1295 nil 100',
    ],
    [
      "tonumber('-1', 16), tonumber(('f'):rep(20), 16), tonumber('0xffffffffff')",
      '1.844674407371e+19 1.844674407371e+19 1099511627775',
    ],
    ["tonumber('1', 99)", "user_script:3: bad argument #2 to 'tonumber' (base out of range)"],
    [
      "('ab'):rep(3), ('ab'):rep(0), (''):rep(2^30), ('ab'):rep(-1), string.rep(12, 2.9), #('abc'):rep(100000)",
      'ababab    1212 300000',
    ],
    ["string.rep('a')", "user_script:3: bad argument #2 to 'rep' (number expected, got no value)"],
    ['unpack({1, 2, 3}, 2)', '2 3'],
    ['unpack({}, -2^31, 2^31 - 1)', 'user_script:3: too many results to unpack'],
    [
      'math.randomseed(1), math.random(1000), math.random(5, 900), math.random()',
      'nil 42 412 0.83481721851733',
    ],
    ['math.randomseed(-77), math.random(), math.random()', 'nil 0.11905026860491 0.49643623386344'],
    ['math.random(3, 2)', "user_script:3: bad argument #2 to 'random' (interval is empty)"],
    ["pcall(error, {err = 'bare'})", 'false bare'],
    ["pcall(function() error({err = 'bare'}) end)", 'false bare'],
    ['pcall(function(...) return ... end, 1, nil, 3)', 'true 1 nil 3'],
    [
      'pcall(function() local t; return t.x end)',
      "false user_script:3: attempt to index local 't' (a nil value)",
    ],
    ['pcall(1)', 'false attempt to call a number value'],
    ["xpcall(function() error('a') end, function(e) return e .. '!' end)", 'false user_script:3: a!'],
    ['xpcall(function() return 1, 2 end, error)', 'true 1 2'],
    ["xpcall(function() error('a') end, error)", 'false error in error handling'],
    ['xpcall(type)', "user_script:3: bad argument #2 to 'xpcall' (value expected)"],
    ['coroutine.running(), pcall(function() return coroutine.running() end)', 'nil true nil'],
    ['coroutine.yield(1)', 'attempt to yield across metamethod/C-call boundary'],
    ['coroutine.wrap(function(a) coroutine.yield(a + 1) end)(1)', '2'],
    [
      'coroutine.wrap(function() return pcall(function() coroutine.yield() end) end)()',
      'false attempt to yield across metamethod/C-call boundary',
    ],
    ["loadstring('return 7')()", '7'],
    ["loadstring('\\27Lua')", 'nil [string "<1b>Lua"]:1: unexpected symbol near \'char(27)\''],
    [
      "loadstring(string.dump(function() end), 'dump')",
      'nil [string "dump"]:1: unexpected symbol near \'char(27)\'',
    ],
    [
      '(function() local done; return load(function() if not done then done = true return string.dump(function() end) end end) end)()',
      "nil (load):1: unexpected symbol near 'char(27)'",
    ],
    ['undefined', "user_script:3: Script attempted to access nonexistent global variable 'undefined'"],
    ['print', "user_script:3: Script attempted to access nonexistent global variable 'print'"],
    ['getfenv', "user_script:3: Script attempted to access nonexistent global variable 'getfenv'"],
    ['newproxy', "user_script:3: Script attempted to access nonexistent global variable 'newproxy'"],
    ['debug', "user_script:3: Script attempted to access nonexistent global variable 'debug'"],
    ['(function() x = 1 end)()', 'user_script:3: Attempt to modify a readonly table'],
    ['(function() string.len = nil end)()', 'user_script:3: Attempt to modify a readonly table'],
    ["(function() getmetatable('').__index = {} end)()", 'user_script:3: Attempt to modify a readonly table'],
    [
      '(function() setmetatable({}, {__newindex = math}).pi = 3 end)()',
      'user_script:3: Attempt to modify a readonly table',
    ],
    ["rawset(_G, 'x', 1)", 'Attempt to modify a readonly table'],
    ['table.insert(cjson, 1)', 'Attempt to modify a readonly table'],
    ['setmetatable(_G, nil)', 'Attempt to modify a readonly table'],
  ],
  bit: [
    ["bit.tobit(2^32 + 5), bit.tobit(2.5), bit.tobit(-1.5), bit.tobit('0x10'), bit.bnot(0)", '5 2 -2 16 -1'],
    ['bit.band(7, 14, 6), bit.bor(1, 2, 2^31), bit.bxor(5, 1)', '6 -2147483645 4'],
    [
      'bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-256, 4), bit.rol(0x12345678, 12), bit.ror(0x12345678, 0), bit.bswap(0x12345680)',
      '2 15 -16 1164411171 305419896 -2141834222',
    ],
    [
      'bit.tohex(255), bit.tohex(-1, -4), bit.tohex(1, 0), bit.tohex(65535, -2^31)',
      '000000ff FFFF  0000FFFF',
    ],
    ["bit.band(1, 'x')", "user_script:3: bad argument #2 to 'band' (number expected, got string)"],
  ],
  struct: [
    ["struct.pack('>HhI3b', 1, -2, 65536, -1)", '<00><01><ff><fe><01><00><00><ff>'],
    [
      "struct.pack('<lLdf', -2^40, 2^63, 0.1, 0.1)",
      '<00><00><00><00><00><ff><ff><ff><00><00><00><00><00><00><00><80><9a><99><99><99><99><99><b9>?<cd><cc><cc>=',
    ],
    [
      "struct.pack('!4 b i8 x s c2 c0 i10', 1, 2, 'a', 'bcd', 'ef', -1)",
      '<01><00><00><00><02><00><00><00><00><00><00><00><00>a<00>bcef<00><ff><ff><ff><ff><ff><ff><ff><ff><00><00>',
    ],
    ["struct.unpack('>HhI3b', '\\0\\1\\255\\254\\1\\0\\0\\255')", '1 -2 65536 -1 9'],
    [
      "struct.unpack('<lLdf', struct.pack('<lLdf', -2^40, 2^63, 0.1, 0.1))",
      '-1099511627776 9.2233720368548e+18 0.1 0.10000000149012 29',
    ],
    ["struct.unpack('Bc0s', 'x\\2abcd\\0', 2)", 'ab cd 8'],
    ["struct.size('!bdh'), struct.size('i3c5')", '18 8'],
    ["struct.pack('c3', 'a')", "user_script:3: bad argument #3 to 'pack' (string too short)"],
    ["struct.pack('b')", "user_script:3: bad argument #2 to 'pack' (number expected, got nil)"],
    ["struct.pack('i33', 1)", 'user_script:3: integral size 33 is larger than limit of 32'],
    ["struct.pack('!3')", 'user_script:3: alignment 3 is not a power of 2'],
    ["struct.pack('q')", "user_script:3: bad argument #1 to 'pack' (invalid format option 'q')"],
    ["struct.pack('c99999999999')", 'user_script:3: integral size overflow'],
    ["struct.unpack('i', 'abc')", "user_script:3: bad argument #2 to 'unpack' (data string too short)"],
    ["struct.unpack('s', 'abc')", 'user_script:3: unfinished string in data'],
    ["struct.unpack('c0', 'abc')", "user_script:3: format 'c0' needs a previous size"],
    [
      "struct.unpack('b', 'abc', 0)",
      "user_script:3: bad argument #3 to 'unpack' (offset must be 1 or greater)",
    ],
    ["struct.size('s')", "user_script:3: bad argument #1 to 'size' (option 's' has no fixed size)"],
  ],
  cmsgpack: [
    [
      'cmsgpack.pack(0, 127, 128, 255, 256, 65535, 65536, 2^32 - 1, 2^32, 2^62)',
      '<00><7f><cc><80><cc><ff><cd><01><00><cd><ff><ff><ce><00><01><00><00><ce><ff><ff><ff><ff><cf><00><00><00><01><00><00><00><00><cf>@<00><00><00><00><00><00><00>',
    ],
    [
      'cmsgpack.pack(-1, -32, -33, -128, -129, -32768, -32769, -2^31, -2^31 - 1, -2^63)',
      '<ff><e0><d0><df><d0><80><d1><ff><7f><d1><80><00><d2><ff><ff><7f><ff><d2><80><00><00><00><d3><ff><ff><ff><ff><7f><ff><ff><ff><d3><80><00><00><00><00><00><00><00>',
    ],
    [
      'cmsgpack.pack(0.5, 0.1, 2^63, 1/0, true, false, nil, type)',
      '<ca>?<00><00><00><cb>?<b9><99><99><99><99><99><9a><ca>_<00><00><00><ca><7f><80><00><00><c3><c2><c0><c0>',
    ],
    [
      "cmsgpack.pack({}, {1, {2}}, {a = 1}, {[2] = 1}, ('x'):rep(32))",
      '<90><92><01><91><02><81><a1>a<01><81><02><01><d9> xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
    ],
    [
      "cmsgpack.pack(('x'):rep(256)):sub(1, 4), cmsgpack.pack(('x'):rep(65536)):sub(1, 6), cmsgpack.pack({('x'):rep(16):byte(1, -1)}):sub(1, 4)",
      '<da><01><00>x <db><00><01><00><00>x <dc><00><10>x',
    ],
    [
      '(function() local t = {} t[1] = t return cmsgpack.pack(t) end)()',
      '<91><91><91><91><91><91><91><91><91><91><91><91><91><91><91><91><c0>',
    ],
    [
      "cmsgpack.unpack(cmsgpack.pack(200, 60000, 2^31, 2^53, -5, -100, -300, -2^31, -2^53, 0.5, 0.1, nil, true, 'a'))",
      '200 60000 2147483648 9.007199254741e+15 -5 -100 -300 -2147483648 -9.007199254741e+15 0.5 0.1 nil true a',
    ],
    [
      "cjson.encode(cmsgpack.unpack('\\222\\0\\1\\161a\\220\\0\\3\\1\\192\\3')), #cmsgpack.unpack('\\148\\1\\192\\192\\4')",
      '{"a":[1,null,3]} 1',
    ],
    ["cmsgpack.unpack('\\207\\255\\255\\255\\255\\255\\255\\255\\255')", '-1'],
    ["cmsgpack.unpack_one('\\1\\2\\3', 1)", '2 2'],
    ["cmsgpack.unpack_limit('\\1\\2\\3', 5, 1)", '-1 2 3'],
    ["cmsgpack.unpack_one('\\1', 2)", 'user_script:3: Start offset 2 greater than input length 1.'],
    [
      "cmsgpack.unpack_limit('\\1', -1)",
      'user_script:3: Invalid request to unpack with offset of 0 and limit of 1.',
    ],
    ["cmsgpack.unpack('\\221\\255\\255\\255\\255\\1')", 'user_script:3: Missing bytes in input.'],
    ["cmsgpack.unpack('\\196\\1a')", 'user_script:3: Bad data format in input.'],
    ["cmsgpack.unpack('\\129\\192\\1')", 'table index is nil'],
    [
      "cmsgpack.unpack(('\\1'):rep(9000))",
      'user_script:3: stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)',
    ],
    ['cmsgpack.pack()', "user_script:3: bad argument #0 to 'pack' (MessagePack pack needs input.)"],
  ],
  cjson: [
    ["cjson.encode({1, 'a', true, cjson.null, {}, {b = {}}})", '[1,"a",true,null,{},{"b":{}}]'],
    [
      "cjson.encode('\\0\\8\\9\\10\\11\\12\\13\"\\\\/\\127\\200')",
      '"\\u0000\\b\\t\\n\\u000b\\f\\r\\"\\\\\\/\\u007f<c8>"',
    ],
    [
      "cjson.encode({0.1, -0.00001234, 1e14, 99999999999999, 100000000000005, 100000000000015, 1e100, 1/3, 123456.5, tonumber('-0')})",
      '[0.1,-1.234e-05,1e+14,99999999999999,1e+14,1.0000000000002e+14,1e+100,0.33333333333333,123456.5,-0]',
    ],
    [
      'cjson.encode({[1] = 1, [4] = 4}), cjson.encode({[0.5] = 1}), cjson.encode(nil)',
      '[1,null,null,4] {"0.5":1} null',
    ],
    ['cjson.encode({[1] = 1, [40] = 4})', 'user_script:3: Cannot serialise table: excessively sparse array'],
    [
      'cjson.encode({[true] = 1})',
      'user_script:3: Cannot serialise boolean: table key must be a number or string',
    ],
    ['cjson.encode(type)', 'user_script:3: Cannot serialise function: type not supported'],
    ['cjson.encode(1/0)', 'user_script:3: Cannot serialise number: must not be NaN or Inf'],
    ['cjson.encode(1, 2)', "user_script:3: bad argument #1 to 'encode' (expected 1 argument)"],
    [
      "cjson.encode({[('k'):rep(40)] = 1, [('l'):rep(70)] = 2, [('m'):rep(33)] = 3, [('n'):rep(50)] = 4, z = 5})",
      '{"nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn":4,"z":5,"mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm":3,"kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk":1,"llllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll":2}',
    ],
    [
      '(function() local t = {} t[1] = t return cjson.encode(t) end)()',
      'user_script:3: Cannot serialise, excessive nesting (1001)',
    ],
    [
      'cjson.encode(cjson.decode(\' {"a" : [1, -2.5e3, 0x1f, 007, +1, null, false, "\\\\u00e9\\\\ud83d\\\\ude00\\\\n\\\\/"]} \'))',
      '{"a":[1,-2500,31,7,1,null,false,"<c3><a9><f0><9f><98><80>\\n\\/"]}',
    ],
    [
      "cjson.decode('-Infinity'), cjson.decode('12345678901234567890'), cjson.decode('1.'), cjson.decode('\"\"')",
      '-inf 1.2345678901235e+19 1 ',
    ],
    ["cjson.decode('')", 'user_script:3: Expected value but found T_END at character 1'],
    ["cjson.decode('[1,]')", 'user_script:3: Expected value but found T_ARR_END at character 4'],
    ["cjson.decode('[1 2]')", 'user_script:3: Expected comma or array end but found T_NUMBER at character 4'],
    ['cjson.decode(\'{"a" 1}\')', 'user_script:3: Expected colon but found T_NUMBER at character 6'],
    ["cjson.decode('{1:1}')", 'user_script:3: Expected object key string but found T_NUMBER at character 2'],
    [
      'cjson.decode(\'{"a":1]\')',
      'user_script:3: Expected comma or object end but found T_ARR_END at character 7',
    ],
    ["cjson.decode('1x')", 'user_script:3: Expected the end but found invalid token at character 2'],
    ["cjson.decode('-')", 'user_script:3: Expected value but found invalid number at character 1'],
    ["cjson.decode('nul')", 'user_script:3: Expected value but found invalid token at character 1'],
    [
      "cjson.decode('\"abc')",
      'user_script:3: Expected value but found unexpected end of string at character 5',
    ],
    [
      'cjson.decode(\'"a\\\\q"\')',
      'user_script:3: Expected value but found invalid escape code at character 3',
    ],
    [
      'cjson.decode(\'"a\\\\ud83dx"\')',
      'user_script:3: Expected value but found invalid unicode escape code at character 3',
    ],
    ["cjson.decode('1\\0')", 'user_script:3: JSON parser does not support UTF-16 or UTF-32'],
    [
      "cjson.decode(('['):rep(1001))",
      'user_script:3: Found too many nested data structures (1001) at character 1001',
    ],
    [
      "(function(c) c.decode_invalid_numbers(false) return select(2, pcall(c.decode, '0x1')), select(2, pcall(c.decode, 'inf')) end)(cjson.new())",
      'Expected value but found invalid number at character 1 Expected value but found invalid token at character 1',
    ],
    [
      '(function(c) c.encode_number_precision(1) return c.encode({2.5, 3.5, 9.5, 15, 0.25}), cjson.encode(2.5) end)(cjson.new())',
      '[2,4,1e+01,2e+01,0.2] 2.5',
    ],
    [
      "(function(c) return c.encode_invalid_numbers('null'), c.encode(1/0), c.encode_invalid_numbers(true), c.encode(-1/0) end)(cjson.new())",
      'null null true -inf',
    ],
    [
      '(function(c) c.encode_sparse_array(true) return c.encode({[40] = 4}), c.encode_sparse_array() end)(cjson.new())',
      '{"40":4} true 2 10',
    ],
    [
      '(function(c) c.decode_array_with_array_mt(true) return c.encode(c.decode(\'{"a":[]}\')) end)(cjson.new())',
      '{"a":[]}',
    ],
    ['cjson.encode({[2^31] = 1}), cjson.encode({7, [1e300] = 1})', '{"2147483648":1} {"1":7,"1e+300":1}'],
    ['cjson.encode({[2^31 - 1] = 1})', 'user_script:3: Cannot serialise table: excessively sparse array'],
    ['tostring(cjson.null)', 'userdata: (nil)'],
    [
      'cjson.encode_max_depth(0)',
      "user_script:3: bad argument #1 to 'encode_max_depth' (expected integer between 1 and 2147483647)",
    ],
    [
      "cjson.encode_keep_buffer('maybe')",
      "user_script:3: bad argument #1 to 'encode_keep_buffer' (invalid option 'maybe')",
    ],
    [
      'cjson.decode_max_depth(1, 2)',
      "user_script:3: bad argument #2 to 'decode_max_depth' (found too many arguments)",
    ],
  ],
};

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  const sandbox = createSandbox();
  test.each(cases)('%s', (expressions, expected) => {
    expect(evaluate(sandbox, showing(expressions))).toBe(expected);
    expect(sandbox.lua.size).toBe(0);
  });
});

test('a table with a key past 2^31 is an object in any order of keys, where Redis may drop that key', () => {
  expect(evaluate(createSandbox(), 'return cjson.encode({[2^31] = 1, [2] = 2})')).toMatch(
    /^\{("2147483648":1,"2":2|"2":2,"2147483648":1)\}$/,
  );
});

import {
  between,
  command,
  counted,
  draw,
  type Generator,
  joined,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  notInteger,
  oneOf,
  type Part,
  sequence,
  text,
  value,
} from '../harness';

const key = keyOf('string');

/** Lua source: parts with commas between them. */
function listOf(part: Part, min: number, max: number): Part {
  return (random) => draw(many(part, min, max), random).join(', ');
}

const number = oneOf(
  between(-3, 20),
  joined(oneOf('', '-'), '2^', oneOf(7, 8, 15, 16, 31, 32, 40, 53, 62), oneOf('', ' - 1', ' + 1')),
  oneOf('0.1', '-2.5', '1e15', '1/3', '1e-7', '123456789012345'),
);
const string = oneOf(joined("'", text(0, 6, 'ab1 /"'), "'"), "'\\0\\r\\n\\200'", "('k'):rep(40)", "'12'");
const scalar = oneOf(number, number, string, string, 'true', 'false', 'nil', 'ARGV[1]', 'cjson.null');

function data(depth: number): Part {
  if (depth === 0) return scalar;
  const inner = data(depth - 1);
  const field = joined(oneOf('a', 'b', 'name', '[1]', '[3]', '[30]', '[0.5]'), ' = ', inner);
  return oneOf(scalar, joined('{', listOf(inner, 0, 4), '}'), joined('{', listOf(field, 1, 3), '}'));
}

const typed = oneOf(
  joined('{', oneOf('ok', 'err', 'double'), ' = ', scalar, '}'),
  joined("{big_number = '", text(1, 25, '123'), "'}"),
  joined('{', oneOf('map', 'set'), ' = ', data(2), '}'),
  joined("{verbatim_string = {format = 'txt', string = ", scalar, '}}'),
  joined('redis.', oneOf('error_reply', 'status_reply', 'sha1hex'), '(', listOf(scalar, 0, 2), ')'),
);

const call = joined(
  oneOf('redis.call(', 'redis.pcall(', 'pcall(redis.call, '),
  oneOf(
    joined(oneOf("'set'", "'append'", "'incrby'"), ', KEYS[1], ', scalar),
    joined(
      oneOf("'get'", "'del'", "'type'", "'mget'", "'set'", "'lpop'", "'multi'", "'nothing'"),
      ', KEYS[1]',
    ),
    joined("'zadd', 'zset:0', ", number, ', ', string),
    joined("'hset', 'hash:0', ", string, ', ', number),
    "'zrange', 'zset:0', 0, -1, 'withscores'",
    "'hgetall', 'hash:0'",
    "'blpop', 'list:0', 0",
    joined("'echo', ", number),
  ),
  ')',
);

const json = joined("'", text(0, 10, '[]{}",:01-.e tn'), "'");
const layout = joined("'", oneOf('>', '<', '!', ''), text(1, 3, 'bBhHiIlLdfsx'), "'");
const numbers = listOf(number, 3, 3);

const libraryCall = oneOf(
  joined('cjson.encode(', data(3), ')'),
  joined('cjson.decode(cjson.encode(', data(3), '))'),
  joined('cjson.decode(', json, ')'),
  joined('cmsgpack.pack(', listOf(data(3), 1, 2), ')'),
  joined('cmsgpack.unpack(cmsgpack.pack(', listOf(data(3), 1, 2), '):sub(1, ', oneOf(-1, -1, 4), '))'),
  joined('struct.pack(', layout, ', ', numbers, ')'),
  joined('struct.unpack(', layout, ", ('\\1\\200\\0a'):rep(", between(0, 6), '))'),
  joined('bit.', oneOf('band', 'bxor', 'lshift', 'arshift', 'rol', 'bswap', 'tohex'), '(', numbers, ')'),
  joined(
    "string.format('%",
    oneOf('', '-', '0', '+'),
    oneOf('', '22', '.3'),
    oneOf('d', 'x', 'g', 's'),
    "', ",
    number,
    ')',
  ),
  joined("tonumber('", text(0, 5, '0019.e-x '), "')"),
  joined('tostring(', number, ')'),
  joined('tonumber(', string, ', ', oneOf(2, 10, 16, 36), ')'),
  joined("('abcdef'):sub(", number, ', ', number, ')'),
  joined('math.randomseed(', between(-9, 9), '), math.random(1000)'),
);

const expression = oneOf(data(3), typed, call, call, libraryCall, libraryCall, libraryCall);

const body = joined(
  oneOf('', '', 'redis.setresp(3)\n'),
  mostly(
    oneOf(joined('return ', expression), joined('return {', listOf(expression, 1, 2), '}')),
    joined('error(', oneOf(string, number, 'nil', '{}', "{err = 'MINE text'}"), ')'),
    joined('return {pcall(function() return ', expression, ' end)}'),
    oneOf('x = 1', 'return x', 'redis.call = nil', 'return return', 'redis.setresp(4)', 'redis.log(9, 1)'),
  ),
);

const flag = mostly(oneOf('no-writes', 'allow-oom', 'allow-stale', 'no-cluster'), 'unknown');
const shebang = mostly(
  '',
  joined('#!lua flags=', flag, '\n'),
  oneOf('#!lua\n', '#!js\n', '#!lua x=1\n', '#!lua "\n'),
);
const operands = mostly(
  [counted(key, 1, 2), many(value, 0, 2)],
  [between(-1, 3), many(member, 0, 2)],
  notInteger,
);

const libraryName = mostly(oneOf('first', 'second'), 'bad-name');
const functionName = mostly(oneOf('f', 'g'), 'F', '');
const library = joined(
  mostly('#!lua name=', '#!LUA NAME=', '#!js name=', '#!lua ', ''),
  libraryName,
  "\nredis.register_function{function_name = '",
  functionName,
  "', ",
  oneOf('', joined("flags = {'", flag, "'}, "), joined('description = ', scalar, ', ')),
  'callback = function(KEYS, ARGV) ',
  body,
  ' end}',
);

/** The SHA-1 of `return ARGV`. */
const KNOWN = '4cf2342858f27cba86b2b790280b0ba54885a7d0';
const sha = mostly(KNOWN, KNOWN.toUpperCase(), '0'.repeat(40), 'short');
const flushMode = maybe(mostly(oneOf('SYNC', 'ASYNC'), 'NOW'));

export default {
  setup: [command('FUNCTION', 'FLUSH').intact(), command('SCRIPT', 'FLUSH').intact()],
  rules: [
    command('EVAL', joined(shebang, body), operands).weight(40),
    command('EVAL_RO', joined(shebang, body), operands).weight(4),
    command(oneOf('EVALSHA', 'EVALSHA_RO'), sha, operands).weight(2),
    command('SCRIPT', 'LOAD', mostly('return ARGV', body)),
    command('SCRIPT', 'EXISTS', many(sha)),
    command('SCRIPT', 'FLUSH', flushMode),
    command(oneOf('SCRIPT', 'FUNCTION'), 'KILL'),
    command('FUNCTION', 'LOAD', maybe('REPLACE'), library).weight(6),
    command(mostly('FCALL', 'FCALL_RO'), functionName, operands).weight(8),
    command('FUNCTION', 'LIST', maybe('LIBRARYNAME', oneOf('f*', 'S*')), maybe('WITHCODE')).compare(
      'unordered',
    ),
    command('FUNCTION', 'DELETE', libraryName),
    command('FUNCTION', 'STATS'),
    sequence(() => [
      command('FUNCTION', 'FLUSH').intact(),
      command('FUNCTION', 'LOAD', library).intact(),
      command('FUNCTION', 'DUMP'),
    ]),
  ],
} satisfies Generator;

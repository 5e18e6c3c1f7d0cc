import { createEngine } from '@russet/keyspace';
import { Catalog, Core, ENGINE_FEATURES, Engine, Offer } from '@russet/keyspace/host';
import { MemoryDisk, persistence, Storage } from '@russet/storage';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { upstashHandler } from '../src';

const BASE64 = { 'upstash-encoding': 'base64' };
const RESP2 = { 'upstash-response-format': 'resp2' };

function open(options = {}, engine = createEngine()) {
  onTestFinished(() => engine.close());
  const handler = upstashHandler(engine, { token: 'se+cr/et=', ...options });
  const send = (path, body = undefined, { headers, ...init } = {}) =>
    handler(
      new Request(`http://russet${path}`, {
        method: body === undefined ? 'GET' : 'POST',
        body: Array.isArray(body) ? JSON.stringify(body) : body,
        headers: { authorization: 'Bearer se+cr/et=', ...headers },
        duplex: 'half',
        ...init,
      }),
    );
  const ask = async (...args) => {
    const response = await send(...args);
    return [response.status, await response.json()];
  };
  const text = async (...args) => (await send(...args)).text();
  const httpClients = () => engine.call('CLIENT', 'LIST').trim().split('\n').length - 1;
  const blocked = (count) =>
    expect.poll(() => engine.call('INFO', 'clients'), { interval: 2 }).toContain(`blocked_clients:${count}`);
  return { engine, handler, send, ask, text, httpClients, blocked };
}

const ok = (result) => [200, { result }];
const failed = (status, cause) => [status, { error: expect.stringContaining(cause) }];

describe('commands', () => {
  test('come in the path, the body and the query', async () => {
    const { engine, ask } = open();
    expect(await ask('/set/a%2Fb/caf%C3%A9+x/EX/100')).toEqual(ok('OK'));
    expect(await ask('/', ['MGET', 'a/b', 'none'])).toEqual(ok(['café+x', null]));
    expect(await ask('/set/doc?EX=50&NX', '{"a": 1}')).toEqual(ok('OK'));
    expect(await ask('/rpush/list?a+b=c=d', 'first', { method: 'PUT' })).toEqual(ok(3));
    expect(await ask('/', '\ufeff[\r\n"SET", "flag", true]\r\n')).toEqual(ok('OK'));
    expect(engine.call('MGET', 'doc', 'flag')).toEqual(['{"a": 1}', 'true']);
    expect([engine.call('TTL', 'doc'), engine.call('LRANGE', 'list', 0, -1)]).toEqual([
      50,
      ['first', 'a b', 'c=d'],
    ]);
    expect(await ask('/lpop/doc')).toEqual(failed(400, 'WRONGTYPE'));
  });

  test('keep every digit of a number, and every byte of a value', async () => {
    const { engine, ask, send, text } = open();
    expect(await text('/', '["INCRBY", "n\\"1", 9223372036854775807]')).toBe(
      '{"result":9223372036854775807}',
    );
    await send('/pipeline', '[["RPUSH", "l", 1.0, "2\\\\", -1e+3], ["RPUSH", "l", -9007199254740993]]');
    expect(engine.call('LRANGE', 'l', 0, -1)).toEqual(['1.0', '2\\', '-1e+3', '-9007199254740993']);
    const bytes = Uint8Array.from({ length: 256 }, (_, i) => i);
    await send('/set/%FF%00', bytes);
    expect(engine.callBytes('GET', Uint8Array.of(255, 0))).toEqual(bytes);
    expect(await ask('/get/%FF%00', undefined, { headers: BASE64 })).toEqual(
      ok(Buffer.from(bytes).toString('base64')),
    );
    expect(await ask('/getrange/%FF%00/127/128')).toEqual(ok('\x7f\ufffd'));
  });

  test('give nested replies, with only a whole OK left out of base64', async () => {
    const { ask, text } = open();
    const script = ['EVAL', "return {{}, {1, {{ok = 'OK'}}}, false, {err = 'BAD é'}, ''}", 0];
    expect(await ask('/', script)).toEqual(ok([[], [1, ['OK']], null, { error: 'BAD é' }, '']));
    expect(
      await ask('/pipeline', [['SET', 'k', 'OK'], ['GET', 'k'], ['PING'], script], { headers: BASE64 }),
    ).toEqual([
      200,
      ['OK', 'T0s=', 'UE9ORw==', [[], [1, ['T0s=']], null, { error: 'BAD é' }, '']].map((result) => ({
        result,
      })),
    ]);
    expect(await text('/pipeline', [['PING'], ['GET', 'k']], { headers: RESP2 })).toBe(
      '+PONG\r\n$2\r\nOK\r\n',
    );
    expect(await ask('/ping', undefined, { headers: { ...RESP2, ...BASE64 } })).toEqual(
      failed(400, 'cannot be'),
    );
    expect(await ask('/ping', undefined, { headers: { 'upstash-response-format': 'xml' } })).toEqual(
      failed(400, 'json or'),
    );
  });

  test('go on after an error, in a pipeline and in a transaction', async () => {
    const { ask } = open();
    for (const path of ['/pipeline', '/multi-exec'])
      expect(
        await ask(path, [
          ['SET', 'k', 'x'],
          ['INCR', 'k'],
          ['GET', 'k'],
        ]),
      ).toEqual([
        200,
        [{ result: 'OK' }, { error: 'ERR value is not an integer or out of range' }, { result: 'x' }],
      ]);
  });

  test("include Upstash's SCAN WITHTYPE", async () => {
    const { engine, ask } = open();
    engine.call('SADD', 'withtype', 'member');
    expect(await ask('/scan/0/count/5/WITHTYPE/match/*')).toEqual(ok(['0', ['withtype', 'set']]));
    expect(await ask('/scan/0/match/withtype')).toEqual(ok(['0', ['withtype']]));
    expect(await ask('/scan/x/withtype')).toEqual(failed(400, 'invalid cursor'));
  });

  test('each get a sync token of their own if they write', async () => {
    const { send } = open();
    const responses = await Promise.all([send('/incr/n'), send('/incr/n')]);
    expect(new Set(responses.map(({ headers }) => headers.get('upstash-sync-token'))).size).toBe(2);
  });

  test('do not run if their transaction cannot', async () => {
    const { engine, ask } = open({ user: 'ann' });
    engine.call('ACL', 'SETUSER', 'ann', 'on', '~*', '+@all');
    const write = ['SET', 'k', 1];
    expect(await ask('/multi-exec', [write, ['GET']])).toEqual(failed(400, 'wrong number of arguments'));
    expect(await ask('/multi-exec', [write, ['EXEC'], write])).toEqual(failed(400, '"EXEC" is not allowed'));
    for (const rules of [['-exec'], ['+exec', '-multi']]) {
      engine.call('ACL', 'SETUSER', 'ann', ...rules);
      expect(await ask('/multi-exec', [write])).toEqual(failed(400, 'NOPERM'));
    }
    expect(engine.call('DBSIZE')).toBe(0);
  });

  test.each([
    ['/', '', 'not valid JSON'],
    ['/', '["SET", "k", 01]', 'not valid JSON'],
    ['/', '["SET", "k", "\\', 'not valid JSON'],
    ['/', Uint8Array.of(0x5b, 0x22, 0xff, 0x22, 0x5d), 'UTF-8'],
    ['/', '{"command": "PING"}', 'must be a JSON array'],
    ['/', '"PING"', 'must be a JSON array'],
    ['/', '[]', 'empty command'],
    ['/', '["SET", "k", null]', 'not null'],
    ['/', '["SET", "k", {}]', 'not an object'],
    ['/', '[["SET", "k", 1]]', 'not an array'],
    ['/pipeline', '[]', 'is empty'],
    ['/pipeline', '[["SET", "k", 1], "PING"]', 'each command'],
    ['/multi-exec', '[["SET", "k", [1]]]', 'not an array'],
  ])('at %s, %s is refused whole', async (path, body, cause) => {
    const { engine, ask } = open();
    expect(await ask(path, body)).toEqual(failed(400, cause));
    expect(engine.call('DBSIZE')).toBe(0);
  });

  test.each([
    'SELECT 1',
    'MULTI',
    'WATCH k',
    'AUTH default x',
    'RESET',
    'HELLO 3',
    'CLIENT REPLY OFF',
    'QUIT',
    'SUBSCRIBE a',
    'MONITOR',
  ])('%s leaves nothing behind, in its request or the next', async (line) => {
    const { engine, ask, httpClients } = open({ user: 'ann' });
    engine.call('ACL', 'SETUSER', 'ann', 'on', '~*', '&*', '+@all');
    engine.call('HSET', 'k', 'f', 'v');
    const probes = [
      ['ACL', 'WHOAMI'],
      ['HGETALL', 'k'],
    ];
    const results = [{ result: 'ann' }, { result: ['f', 'v'] }];
    expect(await ask('/pipeline', [line.split(' '), ...probes])).toEqual([
      200,
      [{ error: expect.stringContaining('is not allowed in REST') }, ...results],
    ]);
    expect([await ask('/pipeline', probes), httpClients()]).toEqual([[200, results], 0]);
  });

  test('that need a connection are refused under a new name too', async () => {
    const { engine, ask } = open();
    engine.core.use(Offer).rename(new Map([[engine.core.catalog.named('reset'), 'afresh']]));
    expect(await ask('/afresh')).toEqual(failed(400, '"RESET" is not allowed'));
  });

  test('answer under fake timers, and let real ones run between requests', async () => {
    const { engine, ask } = open();
    setTimeout(() => engine.call('SET', 'k', 'late'), 5);
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    while ((await ask('/get/k'))[1].result === null);
    expect(await ask('/get/k')).toEqual(ok('late'));
  });
});

describe('access', () => {
  test('needs the token, in the header or the query, and sends no CORS headers', async () => {
    const { engine, handler, send, ask } = open();
    for (const authorization of ['', 'Bearer', 'Bearer se+cr/et', 'Basic se+cr/et='])
      expect(await ask('/set/k/v', undefined, { headers: { authorization } })).toEqual([
        401,
        { error: 'WRONGPASS invalid or missing auth token' },
      ]);
    const preflight = await send('/set/k/v', undefined, { method: 'OPTIONS' });
    expect([preflight.status, engine.call('DBSIZE')]).toEqual([405, 0]);
    const response = await handler(new Request('http://russet/echo/hi?_token=se+cr/et='));
    expect(await response.json()).toEqual({ result: 'hi' });
    expect([...preflight.headers.keys(), ...response.headers.keys()].join()).not.toContain('access-control');
  });

  test('follows the ACL user, whatever its password', async () => {
    const { engine, ask, send, blocked } = open(
      { user: 'zoë' },
      createEngine({ config: { requirepass: 'x' } }),
    );
    const setUser = (...rules) => engine.call('ACL', 'SETUSER', 'zoë', ...rules);
    expect(await ask('/get/a')).toEqual(failed(401, 'does not exist'));
    setUser('on', '>password', '~a', '+get', '+blpop', '+eval');
    expect(await ask('/get/a')).toEqual(ok(null));
    expect(await ask('/get/b')).toEqual(failed(400, 'NOPERM'));
    expect(await ask('/subscribe/a')).toEqual(failed(400, 'NOPERM'));
    expect(await ask('/', ['EVAL', "return redis.call('SET', 'a', 1)", 0])).toEqual(
      failed(400, 'ACL failure'),
    );
    setUser('off');
    expect(await ask('/get/a')).toEqual(failed(401, 'disabled'));
    setUser('on');
    const waiting = send('/blpop/a/0');
    await blocked(1);
    engine.call('ACL', 'DELUSER', 'zoë');
    await expect(waiting).rejects.toThrow('closed');
    expect(await ask('/get/a')).toEqual(failed(401, 'does not exist'));
  });

  test.each([
    [{}, 'needs a token'],
    [{ token: '' }, 'needs a token'],
    [{ token: 'a\n' }, 'needs a token'],
    [{ token: 'a', timeout: 0 }, 'timeout must be'],
    [{ token: 'a', username: 'ann' }, "no option 'username'"],
  ])('the options %j are refused', (options, cause) => {
    expect(() => upstashHandler(open().engine, options)).toThrow(cause);
  });
});

describe('limits', () => {
  test('a body is refused as soon as it is too large, or late', async () => {
    const { ask, httpClients } = open({ maxBodySize: 100, timeout: 50 });
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(30)) });
    expect(await ask('/set/k', endless)).toEqual(failed(413, 'Limit: 100 bytes'));
    expect(await ask('/set/k', new ReadableStream(), { headers: { 'content-length': '101' } })).toEqual(
      failed(413, 'Limit'),
    );
    expect(await ask('/set/k', new ReadableStream())).toEqual(failed(408, 'within 50 ms'));
    expect(httpClients()).toBe(0);
    expect(await open({ maxBodySize: 100 }).ask('/set/k', 'x'.repeat(100))).toEqual(ok('OK'));
  });

  test('so are too many arguments, and a reply that is too large', async () => {
    const { engine, ask } = open();
    expect(await ask('/', `["DEL"${',""'.repeat(1e6)}]`)).toEqual(failed(413, 'at most 1000000 arguments'));
    engine.call('SETRANGE', 'large', 65 * 2 ** 20, 'x');
    expect(
      await ask('/pipeline', [
        ['GET', 'large'],
        ['DEL', 'large'],
      ]),
    ).toEqual(failed(400, 'max response size'));
    expect(engine.call('EXISTS', 'large')).toBe(1);
  });

  test('a command may wait, for an element or the end of a pause', async () => {
    const { engine, ask, blocked } = open();
    const waiting = ask('/blpop/jobs/0');
    await blocked(1);
    engine.call('RPUSH', 'jobs', 'a');
    expect(await waiting).toEqual(ok(['jobs', 'a']));
    engine.call('CLIENT', 'PAUSE', 20, 'WRITE');
    expect(await ask('/multi-exec', [['INCR', 'n']])).toEqual([200, [{ result: 1 }]]);
  });

  test('at the time limit, finished replies are kept and nothing more runs', async () => {
    const { engine, ask } = open({ timeout: 300 });
    const error = 'ERR the request timed out after 300 ms';
    expect(
      await ask('/pipeline', [
        ['INCR', 'n'],
        ['BLPOP', 'jobs', 0],
        ['INCR', 'n'],
      ]),
    ).toEqual([200, [{ result: 1 }, { error }, { error }]]);
    engine.call('RPUSH', 'jobs', 'a');
    expect([engine.call('GET', 'n'), engine.call('LLEN', 'jobs')]).toEqual(['1', 1]);
  });

  test('an aborted request takes no element, and closing the engine ends the others', async () => {
    const { engine, send, blocked } = open();
    const controller = new AbortController();
    const aborted = send('/blpop/a/0', undefined, { signal: controller.signal });
    const others = Promise.allSettled([send('/blpop/b/0'), send('/set/k', new ReadableStream())]);
    await blocked(2);
    controller.abort(new Error('enough'));
    engine.call('RPUSH', 'a', 'kept');
    await expect(aborted).rejects.toThrow('enough');
    expect(engine.call('LLEN', 'a')).toBe(1);
    engine.close();
    expect((await others).map(({ reason }) => reason.message)).toEqual(
      Array(2).fill('The connection is closed'),
    );
    await expect(send('/ping')).rejects.toThrow('The engine is closed');
  });
});

describe('events', () => {
  async function listen(send, path, init = {}) {
    const reader = (await send(path, '[]', init)).body.getReader();
    return { reader, next: async () => new TextDecoder().decode((await reader.read()).value) };
  }

  test('carry messages and MONITOR past the time limit, and no text forges one', async () => {
    const { engine, send } = open({ timeout: 100 });
    const channels = await listen(send, '/subscribe/a/b');
    const pattern = await listen(send, '/psubscribe/a*');
    const monitor = await listen(send, '/monitor');
    expect(await channels.next()).toBe('data: subscribe,a,1\n\ndata: subscribe,b,2\n\n');
    expect([await pattern.next(), await monitor.next()]).toEqual([
      'data: psubscribe,a*,1\n\n',
      'data: "OK"\n\n',
    ]);
    await new Promise((resolve) => setTimeout(resolve, 120));
    engine.call('PUBLISH', 'a', 'é\n\ndata: message,b,x\r y');
    const message = 'a,é\ndata:\ndata:data: message,b,x\ndata:  y\n\n';
    expect([await channels.next(), await pattern.next()]).toEqual([
      `data: message,${message}`,
      `data: pmessage,a*,${message}`,
    ]);
    expect(await monitor.next()).toMatch(/^data: [\d.]+ \[0 embedded\] "PUBLISH" "a" .*\n\n$/);
  });

  test('end with their reader, their request or the engine', async () => {
    const { engine, send, httpClients } = open();
    const controller = new AbortController();
    const cancelled = await listen(send, '/subscribe/a');
    const aborted = await listen(send, '/subscribe/a', { signal: controller.signal });
    const last = await listen(send, '/subscribe/a');
    expect((await send('/subscribe/a', undefined, { method: 'HEAD' })).body).toBe(null);
    expect(httpClients()).toBe(3);
    await cancelled.reader.cancel();
    controller.abort();
    await expect(aborted.reader.closed).rejects.toThrow('aborted');
    expect(httpClients()).toBe(1);
    await last.next();
    const pending = last.reader.read();
    engine.close();
    expect((await pending).done).toBe(true);
  });

  test('drop a subscriber that does not read', async () => {
    const { engine, send, httpClients } = open();
    const { reader } = await listen(send, '/subscribe/a');
    const megabyte = new Uint8Array(2 ** 20);
    for (let i = 0; i < 40; i++) engine.call('PUBLISH', 'a', megabyte);
    await expect(reader.closed).rejects.toThrow('closed');
    expect(httpClients()).toBe(0);
    expect(engine.call('INFO', 'stats')).toContain('client_output_buffer_limit_disconnections:1');
  });
});

describe('with an AOF', () => {
  function stored(disk) {
    const core = new Core(new Catalog([...ENGINE_FEATURES, persistence]));
    core.use(Storage).attach(disk);
    core.config.change([
      ['dir', '/'],
      ['appendonly', 'yes'],
      ['appendfsync', 'always'],
    ]);
    core.use(Storage).open();
    return open({}, new Engine(core));
  }

  test('a write that has been answered survives a power cut', async () => {
    const disk = new MemoryDisk();
    const { send } = stored(disk);
    await send('/multi-exec', [['SET', 'k', 'v']]);
    expect(stored(disk.afterPowerCut(() => 0)).engine.call('GET', 'k')).toBe('v');
  });

  test('a write that the disk refuses is answered with an error', async () => {
    const disk = new MemoryDisk();
    const { ask } = stored(disk);
    await ask('/set/k/before');
    disk.onOperation = () => {
      throw new Error('no space left');
    };
    expect(await ask('/multi-exec', [['SET', 'k', 'v']])).toEqual(failed(400, 'not on disk yet'));
  });
});

describe('allow-key-locking', () => {
  const script = (code) => `#!lua flags=allow-key-locking\n${code}`;

  test('is for HTTP only, even once the script is cached', async () => {
    const { engine, ask } = open();
    const source = script("return redis.call('INCR', KEYS[1])");
    expect(await ask('/', ['EVAL', source, 1, 'n'])).toEqual(ok(1));
    for (const command of [
      ['EVAL', source, 1, 'n'],
      ['SCRIPT', 'LOAD', source],
    ])
      expect(() => engine.call(...command)).toThrow('Unexpected flag in script shebang: allow-key-locking');
  });

  test("keeps Upstash's rules", async () => {
    const { ask } = open();
    const run = (code) => ask('/', ['EVAL', script(`return redis.call(${code})`), 1, 'a']);
    expect(await run("'MGET', 'a', 'b'")).toEqual(failed(400, 'flag is set. Key was: b'));
    expect(await run("'FLUSHALL'")).toEqual(failed(400, 'FLUSHALL is not allowed'));
    expect(await run("'SPUBLISH', 'channel', 'x'")).toEqual(ok(0));
    expect(await ask('/', ['EVAL', "return redis.call('GET', 'b')", 0])).toEqual(ok(null));
  });

  test('may mark a function, which a snapshot keeps', async () => {
    const { engine, ask } = open();
    const library = `#!lua name=locks
      redis.register_function{function_name = 'f', callback = function() return 7 end, flags = {'allow-key-locking'}}`;
    expect(() => engine.call('FUNCTION', 'LOAD', library)).toThrow('unknown flag given');
    expect(await ask('/function/load', library)).toEqual(ok('locks'));
    expect(await open({}, createEngine({ rdb: engine.snapshot() })).ask('/fcall/f/0')).toEqual(ok(7));
  });
});

// Compiled, never run: from the sources by tests/types/types.test.ts, and from the install as ESM and as CommonJS.
import {
  type Argument,
  type Call,
  type CommandName,
  type ConfigValues,
  createEngine,
  type EngineOptions,
  type ExtensionSetting,
  openEngine,
  type Reply,
  type ReplyTo,
  type RussetServer,
  startCluster,
  startServer,
} from 'russet';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** `typeOf(value).is<Type>()` compiles only for exactly that type. */
declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: Same<Actual, Expected> extends true ? [] : [actual: Actual]): void;
};
declare const word: string;
declare const count: number;
declare const bytes: Uint8Array;
declare const words: string[];
declare const args: Argument[];
declare const signal: AbortSignal;

const db = createEngine();

// @ts-expect-error: the check itself can fail
typeOf(db.call('GET', 'k')).is<string>();

export const value: string | null = db.call('GET', 'k');
export const length: number = db.call('LLEN', word) + db.call('INCR', word);

export async function literalNames() {
  typeOf(db.call('get', word)).is<string | null>();
  typeOf(db.call('Get', bytes)).is<string | null>();
  typeOf(db.call(count > 0 ? 'LPUSH' : 'RPUSH', word, ...words)).is<number>();
  typeOf(db.call('MGET', ...words)).is<(string | null)[]>();
  typeOf(db.call('SCAN', 0)).is<[string, string[]]>();
  typeOf(db.call('EVAL', word, 0)).is<Reply>();
  typeOf(db.connect().callBytes('GET', word)).is<Uint8Array | null>();
  typeOf(db.callBytes('TYPE', word)).is<string>();
  typeOf(await db.callAsync('BLPOP', word, 0)).is<[string, string] | null>();
  typeOf(await db.callAsync('BLPOP', ...words, 0, { signal })).is<[string, string] | null>();
  typeOf(await db.callAsync('LPOP', word, { signal })).is<string | null>();
  typeOf(await db.callBytesAsync('LPOP', word, bytes)).is<Uint8Array[] | null>();
  typeOf((await startServer()).engine.call('LASTSAVE')).is<number>();
  typeOf<ReplyTo<['HGET', string, string]>>(value).is<string | null>();
}

export function subcommands() {
  typeOf(db.call('CONFIG', 'GET', word)).is<string[]>();
  typeOf(db.call('object', 'Encoding', word)).is<string | null>();
  typeOf(db.call('XINFO', 'HELP')).is<string[]>();
  typeOf(db.call('COMMAND')).is<Reply[]>();
  typeOf(db.call('COMMAND', 'COUNT')).is<number>();
  typeOf(db.call('CONFIG', word)).is<Reply>();
  typeOf(db.call('CONFIG', ...words)).is<Reply>();
}

export function options() {
  typeOf(db.call('SET', word, word)).is<'OK'>();
  typeOf(db.call('SET', 'get', 'nx', 'EX', count)).is<'OK'>();
  typeOf(db.call('SET', word, word, 'PX', count, 'nx')).is<'OK' | null>();
  typeOf(db.callBytes('SET', word, word, 'GET')).is<Uint8Array | null>();
  typeOf(db.callBytes('SET', word, word, word)).is<Uint8Array | 'OK' | null>();
  typeOf(db.callBytes('SET', ...words)).is<Uint8Array | 'OK' | null>();
  typeOf(db.call('LPOP', word)).is<string | null>();
  typeOf(db.call('LPOP', word, count)).is<string[] | null>();
  typeOf(db.call('LPOP', ...words)).is<string | string[] | null>();
  typeOf(db.call('ZADD', word, word, word)).is<number>();
  typeOf(db.call('ZADD', word, 'NX', count, word, 2, 'incr')).is<number>();
  typeOf(db.call('ZADD', word, 'XX', 'INCR', count, word)).is<string | null>();
  typeOf(db.call('ZADD', word, ...args)).is<number | string | null>();
  typeOf(db.call('ZRANK', word, word, 'WITHSCORE')).is<[number, string] | null>();
  typeOf(db.call('XADD', word, 'MAXLEN', count, '*', ...words)).is<string>();
  typeOf(db.call('XADD', word, 'NOMKSTREAM', '*', word, word)).is<string | null>();
}

export async function runTimeWords(name: CommandName, loose: ReturnType<typeof JSON.parse>) {
  typeOf(db.call(word, 'k')).is<Reply>();
  typeOf(db.call(bytes, 'k')).is<Reply>();
  typeOf(db.call(`${word}PUSH`, 'k', 1)).is<Reply>();
  typeOf(db.call(...words)).is<Reply>();
  typeOf(db.call(...words, 'k')).is<Reply>();
  typeOf(db.callBytes(...args)).is<Reply<Uint8Array>>();
  typeOf(await db.callAsync(...args)).is<Reply>();
  typeOf(await db.callAsync(...args, { signal })).is<Reply>();
  typeOf(db.call<Argument[]>('NO-SUCH-COMMAND')).is<Reply>();
  typeOf(db.call('GET', loose)).is<string | null>();
  typeOf(db.call(loose, 'k')).is<Reply>();
  typeOf(db.call(...loose)).is<Reply>();
  const call: (...command: Argument[]) => Reply = db.call.bind(db);
  const any: Reply = db.call(name, 'k');
  return [call, any];
}

export function generic<Key extends string, Rest extends Argument[]>(key: Key, ...rest: Rest) {
  const stored: 'OK' = db.call('SET', key, 1);
  const pushed: number = db.call('RPUSH', key, ...rest);
  const read: string | null = db.call('GET', key);
  return [stored, pushed, read];
}

// Their types stay open until they are called, and must still fit in a declaration file.
export const store = <Value extends Argument>(value: Value) => db.call('SET', 'k', 'v', 'EX', value);
export const pop = <Rest extends Argument[]>(...rest: Rest) => db.callAsync('LPOP', 'k', ...rest);

export const casts = [
  db.call('LRANGE', 'k', 0, -1) as string[],
  db.call('MGET', 'k') as string[],
  db.call('GET', 'k') as string,
  db.call('EXEC') as number[],
  db.callBytes('DUMP', 'k') as Uint8Array,
  db.call('XRANGE', 'k', '-', '+') as [string, string[]][],
  db.call<Argument[]>('HGETALL', 'k') as Record<string, string>,
];

export function mistakes() {
  // @ts-expect-error: no such command
  db.call('GTE', 'k');
  // @ts-expect-error
  db.callBytes('gte', 'k');
  // @ts-expect-error
  db.callAsync('BLPPO', 'k', 0, { signal });
  // @ts-expect-error
  db.callBytesAsync('BLPPO', ...words);
  // @ts-expect-error: one of the two is unknown
  db.call(count > 0 ? 'GET' : 'GTE', 'k');
  // @ts-expect-error: no such subcommand
  db.call('CONFIG', 'GTE', 'k');
  // @ts-expect-error: not an argument
  db.call('SET', 'k', {});
  // @ts-expect-error: only a call that waits takes a signal
  db.call('GET', 'k', { signal });
  // @ts-expect-error: the key may be missing
  db.call('GET', 'k').length;
}

export function settings(text: Record<string, string>, values: ConfigValues, options: EngineOptions) {
  const widened = { 'maxmemory-policy': 'allkeys-lru', hz: 20 };
  for (const config of [text, values, widened]) createEngine({ config });
  createEngine({ config: text });
  createEngine({ config: widened });
  createEngine(options);
  startServer(options);
  startServer({ config: text });
  createEngine({
    config: { maxmemory: '1gb', 'maxmemory-policy': 'allkeys-lfu', rdbchecksum: false, hz: '20' },
  });
  createEngine({ config: { 'maxmemory-policy': word, [word]: 1, 'hash-max-ziplist-entries': count } });
  createEngine({ config: { 'maxmemory-policy': word, maxmemory: `${count}mb` } });
  startServer({ config: { appendonly: 'yes', appendfsync: 'always', maxclients: 5, maxmemory: 1e6 } });
  createEngine({ config: { 'redis-version': '7.0' } });
  startServer({ config: { 'redis-version': '7.2.4' } });
  // @ts-expect-error: no such Redis
  createEngine({ config: { 'redis-version': '7.1' } });
  // @ts-expect-error: no such setting
  createEngine({ config: { maxmemroy: '1gb' } });
  // @ts-expect-error
  startServer({ config: { maxmemroy: word } });
  // @ts-expect-error: an engine has no files
  createEngine({ config: { appendonly: true } });
  openEngine({ dir: word, config: { appendfsync: 'always', maxmemory: word } });
  // @ts-expect-error: it has no sockets
  openEngine({ dir: word, config: { maxclients: 5 } });
  // @ts-expect-error: not one of the choices
  openEngine({ dir: word, config: { appendfsync: 'sometimes' } });
  // @ts-expect-error: no such policy
  createEngine({ config: { 'maxmemory-policy': 'allkeys-lur' } });
  // @ts-expect-error: not a size
  createEngine({ config: { maxmemory: '1 gig' } });
  // @ts-expect-error: not a number
  startServer({ config: { maxclients: true } });
  // @ts-expect-error: not one of the choices
  startServer({ config: { appendfsync: 'sometimes' } });
}

export async function clusters() {
  const cluster = await startCluster({ shards: 2, replicas: 1, config: { requirepass: word } });
  typeOf(await cluster.failover(cluster.nodes[0])).is<RussetServer>();
  typeOf(cluster.primaryOf(bytes).engine.call('INCR', word)).is<number>();
  await (await cluster.beginMove(count, { to: cluster.primaries[1], keys: words })).finish();
  // @ts-expect-error: it keeps no files
  startCluster({ dir: word });
  // @ts-expect-error: no such setting
  startCluster({ config: { maxmemroy: word } });
}

declare module 'russet' {
  interface Commands<Text> {
    'COUNTER.NAME': Text | null;
  }
  interface EngineSettings {
    'counter-step': number;
  }
}

export function extended() {
  typeOf(db.call('counter.name', 'k')).is<string | null>();
  typeOf(db.callBytes('COUNTER.NAME', 'k')).is<Uint8Array | null>();
  startServer({ config: { 'counter-step': 2 } });
  // @ts-expect-error: not a number
  createEngine({ config: { 'counter-step': true } });
}

export function extensionSettings(call: Call, policy: ExtensionSetting<'first' | 'last'>) {
  typeOf(call.setting(policy)).is<'first' | 'last'>();
  typeOf(call.setting({ name: word, default: 2, summary: word })).is<number>();
}

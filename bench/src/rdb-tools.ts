// Makes an RDB file of ordinary keys, then measures the built `russet rdb` on it beside redis-check-rdb.
//   npx tsx bench/src/rdb-tools.ts [--megabytes 1024] [--runs 3] [--checker redis-check-rdb]
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { Random, Slice } from '@russet/bytes/internals';
import {
  Context,
  Encoding,
  HASH,
  LIST,
  LooseCell,
  SET,
  SORTED_SET,
  type ValueType,
} from '@russet/containers/internals';
import { RdbWriter } from '@russet/rdb';

const RUSSET = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
/** Redis 7.0 and later can check it. */
const RDB_VERSION = 10;
const YEAR_2100 = 4_102_444_800_000;
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const random = new Random(1);
const cell = new LooseCell(new Context({ seed: 1 }));
const letters = Uint8Array.from({ length: 65_536 }, () => 97 + random.below(26));

function text(min: number, max: number): Slice {
  const start = random.below(letters.length - max);
  return new Slice(letters, start, start + min + random.below(max - min + 1));
}

/** Most collections are small, and one in a thousand is large. */
function fill<Value>(type: ValueType<Value>, add: (value: Value, index: number) => void): void {
  type.initialise(cell);
  const value = type.wrap(cell);
  const size = random.below(1000) === 0 ? 2000 : 2 + random.below(20);
  for (let i = 0; i < size; i++) add(value, i);
}

function fillString(): void {
  const value = text(16, 200);
  cell.holdBytes(Encoding.String, value.length);
  value.copyTo(cell.bytes, cell.start);
}

/** Each key's prefix and value, in turn. */
const MIX: [string, () => void][] = [
  ...['cache', 'cache', 'cache', 'session', 'session', 'token'].map((prefix): [string, () => void] => [
    prefix,
    fillString,
  ]),
  ['user', () => fill(HASH, (hash, i) => hash.set(`field${i}`, text(4, 30)))],
  ['queue', () => fill(LIST, (list) => list.pushTail(text(8, 40)))],
  ['followers', () => fill(SET, (set) => set.add(String(random.below(1e6))))],
  ['board', () => fill(SORTED_SET, (board) => board.add(text(6, 16), random.below(1e5)))],
];

function makeFile(path: string, bytes: number): number {
  const file = openSync(path, 'w');
  const writer = new RdbWriter((chunk) => writeFileSync(file, chunk), { version: RDB_VERSION });
  let keys = 0;
  for (; writer.offset < bytes; keys++) {
    const [prefix, fillCell] = MIX[keys % MIX.length];
    fillCell();
    writer.key({
      db: 0,
      key: `${prefix}:${keys}`,
      value: cell,
      expiresAt: prefix === 'session' ? YEAR_2100 : undefined,
    });
    cell.release();
  }
  writer.end();
  closeSync(file);
  return keys;
}

/** The run of median length. */
function measure(runs: number, program: string, ...args: string[]): { seconds: number; stderr: string } {
  const results = Array.from({ length: runs }, () => {
    const start = performance.now();
    const { status, error, stdout, stderr } = spawnSync(program, args, { encoding: 'utf8' });
    if (status !== 0) throw error ?? new Error(`${program} failed:\n${stdout}${stderr}`);
    return { seconds: (performance.now() - start) / 1000, stderr };
  });
  return results.sort((a, b) => a.seconds - b.seconds)[runs >> 1];
}

const { values: flags } = parseArgs({
  options: {
    megabytes: { type: 'string', default: '1024' },
    runs: { type: 'string', default: '3' },
    checker: { type: 'string', default: 'redis-check-rdb' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'russet-bench-'));
try {
  const file = join(folder, 'dump.rdb');
  const runs = Number(flags.runs);
  console.log(`${flags.megabytes} MiB, ${makeFile(file, Number(flags.megabytes) * 2 ** 20)} keys`);
  const theirs = measure(runs, flags.checker, file).seconds;
  const ours = measure(runs, process.execPath, RUSSET, 'rdb', 'check', file).seconds;
  console.log(`redis-check-rdb    ${theirs.toFixed(2)} s`);
  console.log(`russet rdb check   ${ours.toFixed(2)} s, ${(ours / theirs).toFixed(2)} times as long`);
  const { seconds, stderr } = measure(
    runs,
    process.execPath,
    '--import',
    REPORT_PEAK,
    RUSSET,
    'rdb',
    'memory',
    file,
  );
  console.log(
    `russet rdb memory  ${seconds.toFixed(2)} s, peak resident memory ${(Number(stderr) / 1024).toFixed(0)} MiB`,
  );
} finally {
  rmSync(folder, { recursive: true });
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));

const FOLDERS = [
  'src',
  'apps/server/src',
  ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}/src`),
];

/** The homes of these names, and the program, which no test runner loads. */
const EXEMPT =
  /^(packages\/keyspace\/src\/time\/(timers|stopwatch)|packages\/bytes\/src\/platform|apps\/server\/src\/main)\.ts$/;

/** What a test runner fakes, or its jsdom lacks. A method of the same name, as a socket has, is neither. */
const UNRELIABLE = new RegExp(
  [
    /(?<![.\w])(?:(?:globalThis|self|window)\.)?(?:(?:set|clear)(?:Timeout|Interval|Immediate)|queueMicrotask|structuredClone|performance|Text(?:En|De)coder)\b(?!\([^()]*\) \{)/,
    /process\.(?:nextTick|hrtime)|"(?:node:)?(?:timers|perf_hooks)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

const SUSPECT = new RegExp(UNRELIABLE.source.replace('"', "'"));

/** Comments and types do not count. */
function unreliableNames(source) {
  if (source.search(SUSPECT) < 0) return [];
  const { code } = transformSync(source, { loader: 'ts', minifyWhitespace: true });
  return transformSync(code).code.match(UNRELIABLE) ?? [];
}

test('the library waits only through realTimers, and uses no global that jsdom lacks', () => {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`),
  ).filter((file) => file.endsWith('.ts') && !EXEMPT.test(file));
  const uses = files.flatMap((file) =>
    unreliableNames(readFileSync(join(root, file), 'utf8')).map((name) => `${file}: ${name}`),
  );
  expect(files.length).toBeGreaterThan(100);
  expect(uses).toEqual([]);
});

test.for([
  ['const timer = setTimeout(task, 1);', ['setTimeout']],
  ['promise.then(globalThis.setImmediate);', ['globalThis.setImmediate']],
  ['process.nextTick(() => performance.now());', ['process.nextTick', 'performance']],
  ["import { scheduler } from 'node:timers/promises'; scheduler.yield();", ['"node:timers']],
  ['new TextEncoder();', ['TextEncoder']],
  ['socket.setTimeout(0); // not setInterval', []],
  ['class Socket { setTimeout(delay: number) {} }', []],
])('that check, on %s', ([source, names]) => expect(unreliableNames(source)).toEqual(names));

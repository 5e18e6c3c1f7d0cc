import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(`../packages/${path}`, import.meta.url), 'utf8');

test.for(['bytes', 'containers'])('%s exports at most 45 names, all taught by its README', (name) => {
  const [, list] = /^export \{([^}]+)\} from '.\/internals';\n$/.exec(read(`${name}/src/index.ts`));
  const names = list.match(/\w+(?=,)/g);
  const code = read(`${name}/README.md`).match(/```.*?```|`.*?`/gs);
  const taught = new Set(code.join().match(/\w+/g));
  expect(names.length).toBeLessThanOrEqual(45);
  expect(names.filter((each) => !taught.has(each))).toEqual([]);
});

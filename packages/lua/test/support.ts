import { Slice } from '@russet/bytes';
import { Sandbox } from '../src';

export const UNLIMITED = { mayPause: true, budget: Infinity, overtime: Infinity };

/** Its clock moves a millisecond each time it is read, so time limits count work and not time. */
export function createSandbox(options = {}) {
  let time = 0;
  return new Sandbox({ now: () => time++, seed: 1, ...options });
}

export function start(sandbox, source, limits = UNLIMITED) {
  if (!sandbox.compile(Slice.fromLatin1(source), '@user_script', UNLIMITED)) return 'failed';
  return sandbox.call(0, limits);
}

export function popText({ lua }) {
  const text = lua.isText(-1) ? lua.text(-1) : lua.typeName(-1);
  lua.pop();
  return text;
}

/** The script's result or its error, as text. */
export function evaluate(sandbox, source, limits = UNLIMITED) {
  start(sandbox, source, limits);
  return popText(sandbox);
}

/** A script that gives all the values of `expressions`, or their error, as one line of printable text. */
export function showing(expressions) {
  return `local function show(_, ...) local all = {} for i = 1, select('#', ...) do all[i] = tostring((select(i, ...))) end
    return (table.concat(all, ' '):gsub('[^ -~]', function(c) return ('<%02x>'):format(c:byte()) end)) end
    return show(pcall(function() local function id(...) return ... end return id(${expressions}) end))`;
}

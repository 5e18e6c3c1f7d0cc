import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ConnectOptions, describeAddress, openSocket } from '@russet/resp/client';
import { connectOptions, reaching } from '../common/connection-flags';
import { reportFailure } from '../common/output';
import { findBigKeys } from './big-keys';
import { pipeCommands, scanKeys } from './bulk-modes';
import type { ShellFlags } from './flags';
import type { OutputStyle } from './format';
import { InteractiveShell } from './interactive';
import { Session, type Target } from './session';
import { saveSnapshot } from './snapshot';
import { isExit, parseLine, unquote, withoutByteOrderMark } from './typed-line';
import { measureLatency, printStats } from './watch-modes';

type Mode = (session: Session, flags: ShellFlags) => Promise<void>;

/** The flags that stand in place of a command. */
const MODES: Partial<Record<keyof ShellFlags, Mode>> = {
  scan: scanKeys,
  pipe: pipeCommands,
  bigkeys: findBigKeys,
  memkeys: findBigKeys,
  stat: printStats,
  latency: measureLatency,
  rdb: saveSnapshot,
  functionsRdb: saveSnapshot,
};

export async function run(flags: ShellFlags, words: string[]): Promise<void> {
  const [, mode] = Object.entries(MODES).find(([name]) => name in flags) ?? [];
  if (mode && words.length > 0)
    throw new Error(`A mode such as --scan or --stat takes no command, but got ${words[0]}`);
  const hasCommand = flags.eval !== undefined || words.length > 0;
  if (flags.stdinTag !== undefined && !words.includes(flags.stdinTag))
    throw new Error(`-X needs ${flags.stdinTag} among the arguments of a command`);
  const options = await connectOptions(flags);
  const session = new Session({
    target: flags.embedded
      ? await (await import('./embedded')).embeddedTarget(flags.file)
      : serverTarget(options),
    login: options,
    resp3: flags.resp3 ?? ((flags.json || flags.quotedJson) && !flags.resp2 ? 'preferred' : false),
    style: outputStyle(flags),
    stopOnError: flags.stopOnError ?? false,
    redirects: flags.followRedirects ? (hasCommand ? 'follow' : 'announce') : undefined,
    isVerbose: flags.verbose ?? false,
  });
  try {
    if (mode) await mode(session, flags);
    else if (hasCommand) await repeat(session, await commandOf(flags, words), flags.repeat, flags.interval);
    else if (process.stdin.isTTY) await new InteractiveShell(session).run();
    else await runLines(session);
  } finally {
    session.close();
  }
}

function serverTarget(options: ConnectOptions): Target {
  return {
    name: describeAddress(options),
    open: () => reaching(options, openSocket(options)),
    sibling: (host, port) => serverTarget({ ...options, path: undefined, host: host || options.host, port }),
  };
}

function outputStyle({
  csv,
  json,
  quotedJson,
  raw = !process.stdout.isTTY,
  ...flags
}: ShellFlags): OutputStyle {
  const asBytes = (text = '\n') => Buffer.from(text).toString('latin1');
  return {
    format: (csv && 'csv') || (quotedJson && 'quoted-json') || (json && 'json') || (raw ? 'raw' : 'terminal'),
    delimiter: asBytes(flags.delimiter),
    replyDelimiter: asBytes(flags.replyDelimiter),
  };
}

/** The command that the flags and the words after them spell. */
async function commandOf(flags: ShellFlags, words: string[]): Promise<Uint8Array[]> {
  const command = words.map((word) => (flags.quotedInput ? unquote(word) : Buffer.from(word)));
  if (flags.stdinTag !== undefined) command[words.indexOf(flags.stdinTag)] = await buffer(process.stdin);
  if (flags.eval !== undefined) {
    const comma = words.indexOf(',');
    if (comma >= 0) command.splice(comma, 1);
    const script = withoutByteOrderMark(await readFile(flags.eval));
    command.unshift(Buffer.from('EVAL'), script, Buffer.from(String(comma < 0 ? words.length : comma)));
  }
  if (flags.stdin) command.push(await buffer(process.stdin));
  return command;
}

/** A negative count never runs out. */
async function repeat(session: Session, command: Uint8Array[], times: number, interval = 0): Promise<void> {
  for (let done = 0; done !== times; done++) {
    if (done > 0 && interval > 0) await sleep(interval);
    if (!(await session.run(command))) process.exitCode = 1;
  }
}

/** One command a line, from a file or a pipe. */
async function runLines(session: Session): Promise<void> {
  await session.connect();
  const lines = createInterface({ input: process.stdin.setEncoding('latin1'), crlfDelay: Infinity });
  let number = 0;
  try {
    for await (const text of lines) {
      const bytes = Buffer.from(text, 'latin1');
      const line = parseLine(++number === 1 ? withoutByteOrderMark(bytes) : bytes);
      if (!line) {
        reportFailure(`Invalid argument(s) on line ${number}: unbalanced quotes`);
        if (session.options.stopOnError) return;
      } else if (line.command.length > 0) {
        if (isExit(line)) return;
        await repeat(session, line.command, line.times);
      }
    }
  } finally {
    process.stdin.destroy();
  }
}

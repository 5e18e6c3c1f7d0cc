// Node cannot fork, so `daemonize` starts the program again. The new process is handed the settings as they were
// read, since standard input can be read only once, and writes to a pipe of its own when it is ready.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, writeSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { CommandLine } from '../config/directives';
import { StartupError } from '../startup-error';

const MARK = 'RUSSET_IN_BACKGROUND';
const READY_DESCRIPTOR = 3;

export const IS_IN_BACKGROUND = MARK in process.env;

/** Gives the exit status: 0 once the server listens. Until then, what it says on standard error is passed on. */
export async function startInBackground(commandLine: CommandLine): Promise<number> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, [MARK]: '1' },
    stdio: ['pipe', 'ignore', 'pipe', 'pipe'],
    detached: true,
    windowsHide: true,
  });
  const [input, , errors, readiness] = child.stdio as unknown as [Writable, null, Readable, Readable];
  // If it ends before it has read them, its status tells more than this error.
  input.on('error', () => {}).end(JSON.stringify(commandLine));
  errors.pipe(process.stderr);
  const ready = once(readiness, 'data').then(() => 0);
  const ended = once(child, 'close').then(([status, signal]) => {
    if (status) return status;
    throw new StartupError(`The server ended before it was ready${signal ? `, by ${signal}` : ''}`);
  });
  return Promise.race([ready, ended]);
}

export function receiveCommandLine(): Promise<CommandLine> {
  // Nobody reads it once the first process has gone.
  process.stderr.on('error', () => {});
  return json(process.stdin) as Promise<CommandLine>;
}

export function reportReady(): void {
  try {
    writeSync(READY_DESCRIPTOR, 'ready');
  } catch {
    // Whoever waited was interrupted, which is no reason to stop serving.
  }
  closeSync(READY_DESCRIPTOR);
}

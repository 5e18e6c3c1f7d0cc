import { type ChildProcess, spawn } from 'node:child_process';
import { stopwatch } from '@russet/keyspace/host';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** npm and the like pass on a signal that their process group has had already, within this time. */
const ECHO_MS = 250;

/**
 * Node does not say where a signal came from. This shell is in our process group, and answers until a signal to the
 * whole group, such as a terminal's Ctrl-C, ends it.
 */
class Witness {
  private readonly shell = spawn('/bin/sh', ['-c', 'trap exit QUIT; while read line; do echo; done'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  private readonly ended = new Promise<void>((resolve) =>
    this.shell.on('exit', () => resolve()).on('error', () => resolve()),
  );

  constructor() {
    this.shell.stdin.on('error', () => {});
  }

  async wasSignalled(): Promise<boolean> {
    if (this.shell.pid === undefined) return false;
    const answered = new Promise<boolean>((resolve) => this.shell.stdout.once('data', () => resolve(false)));
    this.shell.stdin.write('\n');
    return Promise.race([answered, this.ended.then(() => true)]);
  }

  dismiss(): Promise<void> {
    this.shell.stdin.end();
    return this.ended;
  }
}

/** Gives a command the signals that only this process got. It must be made before the command starts. */
export class SignalRelay {
  command: ChildProcess | undefined = undefined;
  private witness = process.platform === 'win32' ? undefined : new Witness();
  private lastToGroup = { signal: '', at: 0 };
  private work = Promise.resolve();

  constructor() {
    const queue = (signal: NodeJS.Signals) => {
      this.work = this.work.then(() => this.relay(signal));
    };
    for (const signal of [...SIGNALS, 'SIGBREAK']) process.on(signal, queue);
  }

  async close(): Promise<void> {
    await this.work;
    const { witness } = this;
    this.witness = undefined;
    await witness?.dismiss();
  }

  private async relay(signal: NodeJS.Signals): Promise<void> {
    // On Windows, signals come from the console, which tells all of its processes.
    if (this.witness === undefined) return;
    if (await this.witness.wasSignalled()) {
      this.witness = new Witness();
      this.lastToGroup = { signal, at: stopwatch() };
    } else if (signal !== this.lastToGroup.signal || stopwatch() - this.lastToGroup.at > ECHO_MS) {
      this.command?.kill(signal);
    }
  }
}

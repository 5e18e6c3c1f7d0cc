import { once } from 'node:events';
import { constants } from 'node:os';
import { StartupError } from '../startup-error';
import { SignalRelay } from './signals';

/** A command that could not be started, with the status that a shell gives for that. */
export class LaunchError extends StartupError {
  readonly status: number;

  constructor(program: string, cause: NodeJS.ErrnoException) {
    const reason = { ENOENT: 'there is no such program', EACCES: 'permission denied' }[cause.code ?? ''];
    super(`Cannot run '${program}': ${reason ?? cause.message}`, { cause });
    this.status = cause.code === 'ENOENT' ? 127 : 126;
  }
}

/** Runs a command on this process's terminal, and gives its status as a shell does. */
export async function runCommand([program, ...args]: string[], redisUrl: string): Promise<number> {
  // Unlike Node's own, it runs the .cmd files that npm installs on Windows.
  const { default: spawn } = await import('cross-spawn');
  const relay = new SignalRelay();
  try {
    const command = spawn(program, args, { stdio: 'inherit', env: { ...process.env, REDIS_URL: redisUrl } });
    relay.command = command;
    process.on('exit', () => command.kill());
    const [code, signal] = (await once(command, 'exit')) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    throw new LaunchError(program, error as Error);
  } finally {
    await relay.close();
  }
}

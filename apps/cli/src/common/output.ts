import { once } from 'node:events';
import { getSystemErrorMap } from 'node:util';
import { harmless } from './text';

// A reader that has seen enough, as `head` has, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') reportFailure(error);
  process.exit();
});

/** Writes to standard output, and waits while its reader is behind. */
export async function print(data: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, 'drain');
}

/** Why something failed, for a sentence that already names the file or server. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? error.message.trim();
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error) || error instanceof AggregateError) return reasonOf(error);
  return 'path' in error ? `${error.path}: ${reasonOf(error)}` : error.message;
}

export function warn(problem: unknown): void {
  process.stderr.write(`${harmless(messageOf(problem))}\n`);
}

/** One line on standard error, and a failing exit code. */
export function reportFailure(problem: unknown): void {
  warn(problem);
  process.exitCode = 1;
}

const BATCH_BYTES = 64 * 1024;

/** Gathers small pieces of standard output into large writes. */
export class OutputBatch {
  private pieces: Uint8Array[] = [];
  private length = 0;

  /** Returns a promise only when there is something to wait for. */
  add(data: string | Uint8Array): Promise<void> | undefined {
    this.pieces.push(typeof data === 'string' ? Buffer.from(data) : data);
    this.length += data.length;
    return this.length < BATCH_BYTES ? undefined : this.flush();
  }

  flush(): Promise<void> {
    const bytes = Buffer.concat(this.pieces);
    this.pieces = [];
    this.length = 0;
    return print(bytes);
  }
}

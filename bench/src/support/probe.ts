import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** Runs one of the probes beside this file in a fresh process, and returns the figures that it prints. */
export async function probe(
  kind: 'container' | 'embedded',
  contender: string,
): Promise<Record<string, number>> {
  const program = fileURLToPath(new URL(`./${kind}-probe.mjs`, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', program, contender]);
  return JSON.parse(stdout);
}

import { StartupError } from '../startup-error';

/** Splits `[flags] -- COMMAND…`. The `--` that pnpm and npx leave in front of flags is dropped. */
export function splitCommand(argv: string[]): { flags: string[]; command?: string[] } {
  const end = argv.indexOf('--');
  if (end === -1) return { flags: argv };
  const command = argv.slice(end + 1);
  if (end === 0 && command[0]?.startsWith('-')) return splitCommand(command);
  if (!command[0]) throw new StartupError('A command must follow --; see --help');
  return { flags: argv.slice(0, end), command };
}

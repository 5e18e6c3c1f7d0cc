#!/usr/bin/env node
import { reportFailure } from './common/output';
import { parseShellFlags } from './shell/flags';

interface Subcommand {
  summary: string;
  load(): Promise<{ run(args: string[]): Promise<void> }>;
}

const SUBCOMMANDS = new Map<string, Subcommand>([
  ['inspect', { summary: 'take the value of a key apart', load: () => import('./inspect') }],
  ['explore', { summary: 'watch the structures change in a browser', load: () => import('./explore') }],
  [
    'rdb',
    { summary: 'check, export, measure, compare, convert and load RDB files', load: () => import('./rdb') },
  ],
]);

async function main(args: string[]): Promise<void> {
  const { flags, words } = parseShellFlags(args, SUBCOMMANDS);
  const subcommand = SUBCOMMANDS.get(words[0]);
  if (!subcommand) return (await import('./shell')).run(flags, words);
  // Flags may also come before a subcommand, as in `russet -p 7000 inspect key`.
  const leadingFlags = args.slice(0, -words.length);
  return (await subcommand.load()).run([...words.slice(1), ...leadingFlags]);
}

main(process.argv.slice(2)).catch(reportFailure);

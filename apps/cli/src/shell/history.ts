import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, warn } from '../common/output';

export const HISTORY_LENGTH = 1000;

const SECRET_COMMANDS = [
  /^auth /,
  /^acl setuser /,
  /^(hello|migrate) .*\bauth2? /s,
  /^(config|sentinel) .*(pass|auth)\S* /s,
];

/** Whether a command's words may include a password. */
export function holdsSecret(words: string[]): boolean {
  const text = words.join(' ').toLowerCase();
  return SECRET_COMMANDS.some((pattern) => pattern.test(text));
}

/** The lines typed in earlier shells, in a file that only its owner can read. An empty path keeps none. */
export class History {
  constructor(private path = process.env.RUSSET_HISTFILE ?? join(homedir(), '.russet_history')) {}

  /** Newest first, as readline wants them. */
  load(): string[] {
    let lines: string[] = [];
    this.useFile(() => {
      if (!existsSync(this.path)) return;
      const all = readFileSync(this.path, 'utf8').split(/\r?\n/).filter(Boolean);
      lines = all.slice(-HISTORY_LENGTH);
      if (all.length > 2 * HISTORY_LENGTH) writeFileSync(this.path, `${lines.join('\n')}\n`);
    });
    return lines.reverse();
  }

  add(line: string): void {
    this.useFile(() => appendFileSync(this.path, `${line}\n`, { mode: 0o600 }));
  }

  private useFile(action: () => void): void {
    try {
      if (this.path) action();
    } catch (error) {
      warn(`History will not be saved: ${messageOf(error)}`);
      this.path = '';
    }
  }
}

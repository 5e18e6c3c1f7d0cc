import type { Exchange } from './play';
import { isEncodingCheck } from './round';

const TARGET_BYTES = 40_000;

/**
 * One JSON array a line: the command, Redis's reply, and how to compare it unless exactly.
 * An array that starts with ">" has the pushes before the next reply.
 * A blank line ends a round. The commands are spelt out, so a transcript outlives changes to its generator.
 */
export function formatTranscript(rounds: Exchange[][]): string {
  const kept: string[] = [];
  for (const round of rounds) {
    if (kept.length >= 2 && kept.join('').length > TARGET_BYTES) break;
    kept.push(withoutRepeatedChecks(round).map(formatLine).join(''));
  }
  return kept.join('\n');
}

export function parseTranscript(text: string): Exchange[][] {
  const rounds = text.trim().split(/\r?\n\r?\n/);
  return rounds.map((round) => {
    const pushes: string[] = [];
    return round.split('\n').flatMap((line) => {
      const fields = JSON.parse(line);
      if (fields[0] === '>') {
        pushes.push(...fields.slice(1));
        return [];
      }
      const [command, expected, comparison = 'exact', isExec] = fields;
      return { command, expected, comparison, isExec, pushes: pushes.splice(0) };
    });
  });
}

function formatLine({ command, expected, comparison, isExec, pushes }: Exchange): string {
  const isRaw = expected.endsWith('\r\n');
  // A function cannot be stored, so all that remains of its check is that the command succeeded.
  const check = typeof comparison === 'function' ? ['"success"', 'succeeds'] : [expected, comparison];
  const line = `${JSON.stringify([command, ...(isRaw ? [expected] : [...check, ...(isExec ? [true] : [])])])}\n`;
  return pushes.length === 0 ? line : `${JSON.stringify(['>', ...pushes])}\n${line}`;
}

function withoutRepeatedChecks(round: Exchange[]): Exchange[] {
  // Each check has its key tracked again.
  if (round.some(({ pushes }) => pushes.length > 0)) return round;
  const encodings = new Map<string, string>();
  return round.filter((exchange) => {
    const { command, expected } = exchange;
    if (!isEncodingCheck(exchange) || expected === '+QUEUED\r\n') return true;
    const isNews = encodings.get(command[2]) !== expected;
    encodings.set(command[2], expected);
    return isNews;
  });
}

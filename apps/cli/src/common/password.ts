import { readSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';

const LINE_FEED = 10;
const INTERRUPTED = 130;

/** For `--askpass`: typed unseen at a terminal, or else the first line of standard input. */
export async function askPassword(): Promise<string | Buffer> {
  if (!isatty(0)) return firstLine();
  // With no output, the editor shows nothing of what is typed.
  const editor = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write('Please input password: ');
  const password = await new Promise<string | undefined>((resolve) =>
    editor.once('line', resolve).once('close', () => resolve(undefined)),
  );
  editor.close();
  process.stderr.write('\n');
  return password ?? process.exit(INTERRUPTED);
}

/** A byte at a time, since commands or a value may follow. */
function firstLine(): Buffer {
  const byte = Buffer.alloc(1);
  let line = '';
  while (readSync(0, byte) === 1 && byte[0] !== LINE_FEED) line += byte.toString('latin1');
  return Buffer.from(line.replace(/^\xef\xbb\xbf|\r$/g, ''), 'latin1');
}

import { writeFile } from 'node:fs/promises';
import { Command, InvalidArgumentError, Option } from 'commander';
import { integerIn } from '../common/flag-values';
import { print } from '../common/output';
import { explorerDocument } from './document';
import { openSavedFile } from './saved-file';
import { serve } from './serve';

/** `russet explore --html dump.rdb` must not overwrite the dump. */
function pagePath(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError('The name of the page must end in .html.');
}

async function explore(path: string | undefined, { html, port = 0 }: { html?: string; port?: number }) {
  const file = path === undefined ? undefined : await openSavedFile(path, html !== undefined);
  const page = explorerDocument(file);
  if (html === undefined)
    return print(`The explorer is at ${await serve(page, port, file)}\nPress Ctrl-C to stop.\n`);
  // The page holds all of the file, so it is no more open to other users than that is.
  const mode = file ? (file.stats.mode & 0o666) | 0o600 : 0o666;
  await file?.handle.close();
  await writeFile(html, page, { mode });
}

export async function run(args: string[]): Promise<void> {
  const html = new Option('--html <page>', 'write the page to a file instead of serving it');
  await new Command('russet explore')
    .description('Run the engine in a browser, and watch its structures change.')
    .argument('[file]', 'an RDB file to start from')
    .addOption(html.argParser(pagePath).conflicts('port'))
    .option('-p, --port <port>', 'port on 127.0.0.1 (default: any free one)', integerIn(0, 65535))
    .action(explore)
    .parseAsync(args, { from: 'user' });
}

import { createInterface, type Interface } from 'node:readline';
import colors from 'picocolors';
import { print, warn } from '../common/output';
import { HISTORY_LENGTH, History, holdsSecret } from './history';
import { LinkLost } from './link';
import { Manual } from './manual';
import type { Session } from './session';
import { isExit, parseLine, type TypedLine } from './typed-line';

const SLOW_COMMAND_MS = 500;
const ERASE_TO_END = '\x1b[K';
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

/** The prompt in a terminal, with history, completion and hints. */
export class InteractiveShell {
  private readonly manual = new Manual();
  private readonly history = new History();
  private readonly editor: Interface;
  private state: 'editing' | 'running' | 'interrupted' = 'running';
  private hintShown = false;

  constructor(private readonly session: Session) {
    this.editor = createInterface({
      input: process.stdin,
      output: process.stdout,
      history: this.history.load(),
      historySize: HISTORY_LENGTH,
      completer: (line: string) => this.complete(line),
    });
    this.editor.on('SIGINT', () => this.interrupt());
    process.stdin.prependListener('keypress', () => this.eraseHint());
    process.stdin.on('keypress', () => this.drawHint());
  }

  async run(): Promise<void> {
    // Asked for now, so that lines typed while connecting are kept.
    const lines = this.editor[Symbol.asyncIterator]();
    await this.guarded(() => this.loadManual());
    this.prompt();
    for await (const text of lines) {
      this.state = 'running';
      const line = parseLine(text);
      if (!line) {
        await print('Invalid argument(s)\n');
      } else if (line.command.length > 0) {
        if (!holdsSecret(line.words)) this.history.add(text);
        if (isExit(line)) return this.editor.close();
        await this.guarded(() => this.execute(line));
      }
      this.prompt();
    }
    await print('\n');
  }

  private prompt(): void {
    this.state = 'editing';
    this.editor.setPrompt(this.session.prompt);
    this.editor.prompt(true);
  }

  /** A failure ends the command and not the shell. */
  private async guarded(action: () => Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (this.state === 'interrupted') await this.session.connect().catch(warn);
      else warn(error);
    }
  }

  private async execute({ times, command, words }: TypedLine): Promise<void> {
    const name = words[0].toLowerCase();
    if (name === 'clear' && words.length === 1) return print(CLEAR_SCREEN);
    if (name === 'help' || name === '?') return print(this.manual.help(words.slice(1).join(' ')));
    const wasOffline = !this.session.isConnected;
    const started = performance.now();
    for (let i = 0; i < times && this.state === 'running'; i++) await this.session.run(command);
    const elapsed = performance.now() - started;
    if (elapsed >= SLOW_COMMAND_MS && this.session.options.style.format === 'terminal') {
      await print(`(${(elapsed / 1000).toFixed(2)}s)\n`);
    }
    const mayKnowMore = wasOffline || name === 'auth' || name === 'hello';
    if (this.manual.isEmpty && mayKnowMore && this.session.isIdle) await this.loadManual();
  }

  /** A server that refuses COMMAND DOCS, as one does before AUTH, just gives no hints. */
  private async loadManual(): Promise<void> {
    const link = await this.session.connect();
    link.send(['COMMAND', 'DOCS']);
    this.manual.learn(await link.next());
  }

  /** Ctrl-C breaks off a running command, or clears the line, or leaves. */
  private interrupt(): void {
    if (this.state !== 'editing') {
      this.state = 'interrupted';
      this.session.close(new LinkLost('Interrupted'));
    } else if (this.editor.line) {
      this.editor.write(null, { ctrl: true, name: 'e' });
      this.editor.write(null, { ctrl: true, name: 'u' });
    } else {
      this.editor.close();
    }
  }

  private complete(line: string): [string[], string] {
    const partial = /\S*$/.exec(line)?.[0] ?? '';
    const before = parseLine(line.slice(0, line.length - partial.length));
    const choices = before ? this.manual.completions(before.words, partial) : [];
    return [choices.length === 1 ? [`${choices[0]} `] : choices, partial];
  }

  private drawHint(): void {
    const { line, cursor, terminal } = this.editor;
    if (!terminal || this.state !== 'editing' || cursor < line.length) return;
    const syntax = this.manual.hint(parseLine(line)?.words ?? []);
    const room = process.stdout.columns - this.editor.getCursorPos().cols - 1;
    if (!syntax || !(room > 1)) return;
    const hint = `${line.endsWith(' ') ? '' : ' '}${syntax}`.slice(0, room);
    process.stdout.write(`${colors.dim(hint)}\x1b[${hint.length}D`);
    this.hintShown = true;
  }

  private eraseHint(): void {
    if (this.hintShown) process.stdout.write(ERASE_TO_END);
    this.hintShown = false;
  }
}

import { fill, html, shortened } from './dom';
import type { Exchange } from './workbench';

const SHOWN_EXCHANGES = 100;
const SHOWN_REPLY_CHARACTERS = 4000;

/** A prompt with history, under the commands so far and their replies. */
export class Terminal {
  readonly element: HTMLElement;
  private readonly log = html('div.log', { role: 'log', tabindex: 0, 'aria-label': 'Commands and replies' });
  private readonly input = html<HTMLInputElement>('input', {
    'aria-label': 'Command',
    placeholder: 'Type any command',
    autocomplete: 'off',
    autocapitalize: 'off',
    spellcheck: 'false',
  });
  private history: string[] = [];
  private recalled = 0;

  constructor(onLine: (line: string) => void) {
    const submit = (event: Event) => {
      event.preventDefault();
      const line = this.input.value.trim();
      this.input.value = '';
      if (line !== '') onLine(line);
    };
    this.input.addEventListener('keydown', (event) => this.recall(event));
    this.element = html('section.terminal', {}, this.log, html('form', { submit }, this.input));
  }

  /** The last `recent` exchanges stand out. */
  show(exchanges: Exchange[], recent: number): void {
    const shown = exchanges.slice(-SHOWN_EXCHANGES);
    const drawExchange = ({ line, reply, isError }: Exchange, i: number) =>
      html(
        `div.exchange.${i >= shown.length - recent ? 'recent' : ''}`,
        {},
        html('div.line', {}, line),
        html(
          `pre.${isError ? 'error' : ''}`,
          {},
          shortened(reply.slice(0, 2 * SHOWN_REPLY_CHARACTERS), SHOWN_REPLY_CHARACTERS),
        ),
      );
    fill(this.log, shown.map(drawExchange));
    this.log.scrollTop = this.log.scrollHeight;
    this.history = shown.map(({ line }) => line);
    this.recalled = shown.length;
  }

  focus(): void {
    this.input.focus();
  }

  private recall(event: KeyboardEvent): void {
    if (event.key === 'Escape') this.input.blur();
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    this.recalled = Math.max(
      0,
      Math.min(this.history.length, this.recalled + (event.key === 'ArrowUp' ? -1 : 1)),
    );
    this.input.value = this.history[this.recalled] ?? '';
  }
}

import type { Exchange } from './connection';
import { html } from './dom';

/** A reply is laid out this many characters at a time, so that one of any size leaves the page usable. */
const PORTION = 100_000;
const MOST_PROMPT_ROWS = 5;

function drawExchange({ line, reply, isError, warning }: Exchange): HTMLElement {
  const pieces = reply[Symbol.iterator]();
  const text = html(`pre.${isError ? 'error' : ''}`);
  let next = pieces.next();
  const showMore = () => {
    let portion = '';
    // It ends with a line, if one ends soon.
    const isFull = () => portion.length >= (next.value[0] === '\n' ? PORTION : 1.1 * PORTION);
    for (; !next.done && !isFull(); next = pieces.next()) portion += next.value;
    text.append(html('span', {}, portion.replace(/^\n/, '')));
    more.hidden = Boolean(next.done);
  };
  const more = html('button.more', { type: 'button', click: showMore }, 'Show more of this reply');
  showMore();
  return html(
    'div.exchange',
    {},
    html('div.line', {}, line),
    text,
    !next.done && more,
    warning && html('p.warning', {}, warning),
  );
}

/** A prompt with history, under the commands so far and their replies. */
export class Terminal {
  readonly element: HTMLElement;
  private readonly log = html('div.log', { role: 'log', tabindex: 0, 'aria-label': 'Commands and replies' });
  private readonly prompt = html<HTMLTextAreaElement>('textarea', {
    'aria-label': 'Command',
    placeholder: 'Type any command, or help',
    rows: 1,
    autocomplete: 'off',
    autocapitalize: 'off',
    autocorrect: 'off',
    enterkeyhint: 'send',
    spellcheck: 'false',
    input: () => this.fitPrompt(),
    keydown: (event) => this.onKey(event as KeyboardEvent),
  });
  private drawn = new Map<Exchange, HTMLElement>();
  private history: string[] = [];
  private recalled = 0;
  /** Settles once all that has been entered has run. */
  private queue = Promise.resolve();

  /** `onLines` must not reject. */
  constructor(private readonly onLines: (lines: string[]) => Promise<void>) {
    this.element = html('section.terminal', {}, this.log, html('form', {}, this.prompt));
    new ResizeObserver(() => this.scrollToEnd()).observe(this.log);
  }

  /** The last `recent` exchanges stand out. Those that are shown already stay as they are. */
  show(exchanges: Exchange[], recent: number): void {
    const { drawn } = this;
    this.drawn = new Map(exchanges.map((each) => [each, drawn.get(each) ?? drawExchange(each)]));
    for (const [exchange, element] of drawn) if (!this.drawn.has(exchange)) element.remove();
    for (const [index, element] of [...this.drawn.values()].entries()) {
      element.classList.toggle('recent', index >= exchanges.length - recent);
      if (!element.parentNode) this.log.append(element);
    }
    this.scrollToEnd();
    if (exchanges.length > 0) this.history = exchanges.map(({ line }) => line);
    this.recalled = this.history.length;
  }

  focus(): void {
    this.prompt.focus();
  }

  private scrollToEnd(): void {
    this.log.scrollTop = this.log.scrollHeight;
  }

  private fitPrompt(): void {
    this.prompt.rows = Math.min(MOST_PROMPT_ROWS, this.prompt.value.split('\n').length);
  }

  private onKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    const isOneLine = !this.prompt.value.includes('\n');
    if (event.key === 'Enter' && !event.shiftKey) this.submit();
    else if (event.key === 'ArrowUp' && isOneLine) this.recall(-1);
    else if (event.key === 'ArrowDown' && isOneLine) this.recall(1);
    else return;
    event.preventDefault();
  }

  private submit(): void {
    const lines = this.prompt.value.split('\n').flatMap((line) => line.trim() || []);
    this.prompt.value = '';
    this.fitPrompt();
    if (lines.length === 0) return;
    this.element.ariaBusy = 'true';
    const queue = this.queue.then(async () => {
      await this.onLines(lines);
      if (this.queue === queue) this.element.ariaBusy = 'false';
    });
    this.queue = queue;
  }

  private recall(steps: number): void {
    this.recalled = Math.max(0, Math.min(this.history.length, this.recalled + steps));
    this.prompt.value = this.history[this.recalled] ?? '';
  }
}

import type { Job } from '../dump/origin';
import { html } from './dom';

interface Watching<Partial> {
  /** Cancels the work, as its button does. */
  controller?: AbortController;
  onPartial?(partial: Partial): void;
}

export function isCancellation(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

/** Notices over the page: a bar for each piece of work that takes a while, and the last failure. */
export class Status {
  readonly element = html('div.status');
  private failure: HTMLElement | undefined;

  /** Rejects if the work fails or is cancelled. */
  async watch<Result, Partial = never>(
    doing: string,
    work: (job: Job<Partial>) => Promise<Result>,
    { controller = new AbortController(), onPartial }: Watching<Partial> = {},
  ): Promise<Result> {
    const bar = html<HTMLProgressElement>('progress', { value: 0, 'aria-label': doing });
    const cancel = html('button', { type: 'button', click: () => controller.abort() }, 'Cancel');
    const notice = html('div.notice.working', {}, html('div', {}, html('span', {}, doing), bar), cancel);
    const report = (done: number, partial?: () => Partial) => {
      bar.value = done;
      if (partial) onPartial?.(partial());
    };
    this.element.append(notice);
    try {
      return await work({ signal: controller.signal, report });
    } finally {
      notice.remove();
    }
  }

  /** Says why something could not be done, unless the user cancelled it. */
  fail(action: string, error: unknown): void {
    if (isCancellation(error)) return;
    const close = html('button', { type: 'button', click: () => this.dismiss() }, 'Close');
    const text = `Could not ${action}: ${(error as Error).message}`;
    this.dismiss();
    this.failure = html<HTMLElement>('div.notice.failure', { role: 'alert' }, html('p', {}, text), close);
    this.element.append(this.failure);
  }

  dismiss(): void {
    this.failure?.remove();
  }
}

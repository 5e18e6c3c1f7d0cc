import { fill, html } from './dom';
import type { Tour } from './tours/tour';

/** The words of a tour's step, and the way to the others. Its buttons stay in place, and so keep the focus. */
export class Guide {
  private readonly words = html('div.words', { 'aria-live': 'polite' });
  private readonly dots = html('div.dots');
  private readonly back = html('button', { type: 'button', click: () => this.onMove(-1) }, '← Back');
  private readonly next = html('button.primary', { type: 'button', click: () => this.onMove(1) });
  readonly element = html(
    'section.guide.tour',
    {},
    this.words,
    html('div.controls', {}, this.back, this.dots, this.next),
  );

  constructor(private readonly onMove: (steps: number) => void) {}

  show({ title, steps }: Tour, index: number): void {
    const step = steps[index];
    // Odd pieces were between backticks.
    const text = step.text.split('`').map((piece, i) => (i % 2 === 1 ? html('code', {}, piece) : piece));
    fill(
      this.words,
      html('small', {}, `${title} · ${index + 1} of ${steps.length}`),
      html('h2', {}, step.title),
      html('p', {}, text),
    );
    fill(
      this.dots,
      steps.map((_, i) => html(`i.${i <= index ? 'reached' : ''}`)),
    );
    this.back.ariaDisabled = `${index === 0}`;
    this.next.textContent = index < steps.length - 1 ? 'Next →' : 'Go on →';
  }
}

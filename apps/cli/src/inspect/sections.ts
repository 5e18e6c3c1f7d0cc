import colours from 'picocolors';
import type { Block } from '../anatomy/model';
import { plural } from '../common/text';
import { faint, fieldLines } from './blocks';

const BAR_WIDTH = 20;

/** Nothing if it has no lines. */
export function section(title: string, remark: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', `${colours.bold(title)}  ${faint(remark)}`.trimEnd(), ...lines];
}

export function bar(share: number, paint: (text: string) => string): string {
  const filled = Math.ceil(Math.min(share, 1) * BAR_WIDTH);
  return paint('█'.repeat(filled)) + faint('░'.repeat(BAR_WIDTH - filled));
}

export function blockSection({ format, size, fields }: Block, showsHex: boolean, title = 'Layout'): string[] {
  return section(title, `${format}, ${plural(size, 'byte')}`, fieldLines(fields, showsHex));
}

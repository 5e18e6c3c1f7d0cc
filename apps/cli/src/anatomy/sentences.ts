// What the terminal and the page both say.
import { formatCount, plural } from '../common/text';
import type { ListNode, Lookup, Page, StreamNode, StreamStructure } from './model';

export function factText(value: string | number): string {
  return typeof value === 'number' ? formatCount(value) : value;
}

/** Positions count from 0, as `--from` does. */
export function pageText({ from, count, total, unit }: Page): string {
  return `${unit} ${formatCount(from)}–${formatCount(from + count - 1)} of ${formatCount(total)}`;
}

/** Such as `3 nodes` or `8 of 20 nodes`. */
export function nodesText(listed: unknown[], total: number, noun: string): string {
  return `${listed.length < total ? `${listed.length} of ` : ''}${plural(total, noun)}`;
}

export function listNodeText({ format, count, size }: ListNode): string {
  return `${format}, ${plural(count, 'element')}, ${plural(size, 'byte')}`;
}

export function streamNodeText({ count, deletedCount, size }: StreamNode): string {
  const deleted = deletedCount > 0 ? `, ${formatCount(deletedCount)} deleted` : '';
  return `${plural(count - deletedCount, 'entry', 'entries')}${deleted}, ${plural(size, 'byte')}`;
}

export function lookupText({ id, node, scanned, found }: Lookup): string {
  if (node === undefined) return `${id} is below every master ID, so no node can hold it.`;
  const result = found ? 'finds it' : 'does not find it';
  const steps = plural(scanned.length, 'entry', 'entries');
  return `Node ${node} has the greatest master ID not above ${id}. Reading ${steps} there ${result}.`;
}

export function groupText({ lastId, pending, consumers }: StreamStructure['groups'][number]): string {
  return `delivered up to ${lastId}, ${formatCount(pending)} pending, ${plural(consumers, 'consumer')}`;
}

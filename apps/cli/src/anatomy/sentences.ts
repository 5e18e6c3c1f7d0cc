// What the terminal and the page both say.
import { formatCount, plural } from '../common/text';
import type { GroupSummary } from './groups';
import type { ListNode } from './list';
import type { StreamNode } from './stream';

export function factText(value: string | number): string {
  return typeof value === 'number' ? formatCount(value) : value;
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

export function groupText({ lastId, pending, consumers }: GroupSummary): string {
  return `delivered up to ${lastId}, ${formatCount(pending)} pending, ${plural(consumers, 'consumer')}`;
}

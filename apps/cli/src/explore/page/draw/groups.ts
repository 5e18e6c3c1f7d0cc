import type { GroupDetail, GroupsStructure } from '../../../anatomy/groups';
import { groupText } from '../../../anatomy/sentences';
import { formatCount } from '../../../common/text';
import { type Child, html } from '../dom';
import { changed, figure, grid } from './shapes';

function drawGroup(group: GroupDetail): Child {
  const { name, row, lag, consumerRows, pendingRows } = group;
  const consumers = consumerRows.map((each) => ({
    ...each,
    cells: [each.name, formatCount(each.pending), each.seenAt],
  }));
  const pending = pendingRows.map((each) => ({
    ...each,
    cells: [
      `${each.id}${each.isDeleted ? ' (deleted)' : ''}`,
      each.owner ?? '(released)',
      each.deliveries,
      each.deliveredAt,
    ],
  }));
  const progress = `${groupText(group)}${lag === undefined ? '' : `, ${lag} still to deliver`}`;
  return figure(
    `Group ${name}`,
    row ? '' : 'continued',
    row && html(`p.chip.progress.${changed(row)}`, { 'data-at': row.at }, progress),
    consumers.length > 0 && grid(['consumer', 'pending', 'last seen'], consumers),
    pending.length > 0 && grid(['pending entry', 'held by', 'deliveries', 'last delivered'], pending),
  );
}

export function drawGroups({ groups }: GroupsStructure): Child {
  return groups.map(drawGroup);
}

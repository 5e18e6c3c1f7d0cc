import type { Delivery, GroupDetail, GroupsStructure } from '../../../anatomy/groups';
import { groupText } from '../../../anatomy/sentences';
import { formatCount } from '../../../common/text';
import { type Child, html } from '../dom';
import { changed, figure, grid } from './shapes';

const breakable = (time: string) => time.replace('T', ' ');

function drawDeliveries({ delivered, waiting }: GroupDetail): Child {
  const draw = ({ id, isPending, owner }: Delivery, colour: string, state: string) => {
    const holder = owner === undefined ? 'released' : `held by ${owner}`;
    return html(
      `span.chip.${isPending ? 'entry' : colour}`,
      {},
      id,
      html('small', {}, isPending ? holder : state),
    );
  };
  return html(
    'div.deliveries',
    {},
    delivered.map((entry) => draw(entry, '', 'done')),
    html('span.bookmark', {}, 'bookmark'),
    waiting.map((entry) => draw(entry, 'free', 'waiting')),
  );
}

function drawGroup(group: GroupDetail): Child {
  const { name, row, lag, consumerRows, pendingRows } = group;
  const consumers = consumerRows.map((each) => ({
    ...each,
    cells: [each.name, formatCount(each.pending), breakable(each.seenAt)],
  }));
  const pending = pendingRows.map((each) => ({
    ...each,
    cells: [
      `${each.id}${each.isDeleted ? ' (deleted)' : ''}`,
      each.owner ?? '(released)',
      each.deliveries,
      breakable(each.deliveredAt),
    ],
  }));
  const progress = `${groupText(group)}${lag === undefined ? '' : `, ${lag} still to deliver`}`;
  return figure(
    `Group ${name}`,
    row ? 'with the entries nearest its bookmark' : 'continued',
    row && html(`p.chip.progress.${changed(row)}`, { 'data-at': row.at }, progress),
    row && drawDeliveries(group),
    html(
      'div.ledger',
      {},
      consumers.length > 0 && grid(['consumer', 'pending', 'last seen'], consumers),
      pending.length > 0 && grid(['pending entry', 'held by', 'deliveries', 'last delivered'], pending),
    ),
  );
}

export function drawGroups({ groups }: GroupsStructure): Child {
  return groups.map(drawGroup);
}
